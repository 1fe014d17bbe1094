// A REST API with made-up data. Writes are logged at /__writes and change nothing, so every run meets the same rows.
const BUGS = process.env.VITE_BUGS === "1";
const DELAY_MS = 150;

const books = [
  ["Knots for Small Boats", "Crafts", 2011, 3],
  ["A Year of Tides", "Nature", 2019, 5],
  ["The Salt Road", "History", 1998, 2],
  ["Bread Before Dawn", "Cooking", 2022, 4],
  ["Moths of the Estuary", "Nature", 2005, 1],
  ["Ferries and Their Crews", "History", 2014, 6],
  ["Patching Canvas", "Crafts", 1987, 2],
  ["Soup in Winter", "Cooking", 2016, 7],
].map(([title, subject, year, copies], i) => ({
  id: i + 1,
  title,
  subject,
  year,
  copies,
  shelf: { room: i % 2 ? "Gallery" : "Reading room", bay: 11 + i },
}));

const reads = {
  "/api/me": { name: "Front desk" },
  "/api/returns": ["The Salt Road, from the book drop", "Soup in Winter, with a loose page"],
  "/api/holds": ["A Year of Tides, for card 2041", "Patching Canvas, for card 1877"],
  "/api/transfers": ["One crate for the mobile library", "Two crates from the hill branch"],
  "/api/books": books,
  ...Object.fromEntries(books.map((book) => [`/api/books/${book.id}`, book])),
  "/api/loans": [
    { id: 1, title: "Bread Before Dawn", card: "2041", due: "2031-03-04" },
    { id: 2, title: "Moths of the Estuary", card: "1877", due: "2031-03-11" },
  ],
  "/api/terms": { days: 21, due: "2031-03-25" },
  "/api/fees": { text: "A late book costs 20 cents a day, up to 5 euros." },
  "/api/shift": ["9:00 Empty the book drop", "11:00 Story time", "15:00 Pack the crates"],
  "/api/preferences": { receipt: "Printed", chime: true, covers: false },
};
const writable = ["POST /api/loans", "POST /api/members", "PUT /api/preferences", "POST /api/logout"];

function answer({ method, headers }, path, body, writes) {
  if (method === "POST" && path === "/api/login") {
    return body.username === "desk" && body.password === "bookworm"
      ? [200, {}, "sid=bench; Path=/; HttpOnly; SameSite=Lax"]
      : [401, { error: "Wrong username or password" }];
  }
  const signedIn = /(^|;\s*)sid=bench(;|$)/.test(headers.cookie ?? "");
  if (!signedIn) return path === "/api/me" ? [200, null] : [401, { error: "Sign in first" }];
  if (method === "GET") {
    if (BUGS && path === "/api/fees") return [500, { error: "The fee table is missing" }];
    return path in reads ? [200, reads[path]] : [404, { error: "Not found" }];
  }
  const write = `${method} ${path}`;
  writes.push(write);
  if (path === "/api/logout") return [200, {}, "sid=; Path=/; Max-Age=0"];
  return writable.includes(write) || /^PUT \/api\/loans\/\d+$/.test(write) ? [200, {}] : [404, { error: "Not found" }];
}

function parse(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

export function mockApi() {
  const writes = [];
  function middleware(request, response, next) {
    const send = (status, data, cookie) => {
      response.writeHead(status, { "content-type": "application/json", ...(cookie && { "set-cookie": cookie }) });
      response.end(JSON.stringify(data));
    };
    const path = request.url.split("?")[0];
    if (path === "/__writes") return send(200, writes);
    if (!path.startsWith("/api/")) return next();
    let text = "";
    request.on("data", (chunk) => (text += chunk));
    request.on("end", () => setTimeout(send, DELAY_MS, ...answer(request, path, parse(text), writes)));
  }
  const install = (server) => void server.middlewares.use(middleware);
  return { name: "mock-api", configureServer: install, configurePreviewServer: install };
}
