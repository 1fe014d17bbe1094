// The fixture of exported tests. It takes steps as sitegauge does: each waits
// for the page to settle, and no write is sent unless the test allows it.
import { test as base, expect } from "@playwright/test";
import type { Locator, Page, Request, Route } from "@playwright/test";
import { existsSync } from "node:fs";
import { setUp } from "./setup";

const QUIET_MS = 300;
const LONGEST_WAIT_MS = 8000;
const DELAY_MS = 2500;
/** What sitegauge starts free text with. Each test has its own in its place. */
const MARK = "Zsgq";
const CONTROLS = [
  "button",
  "link",
  "tab",
  "menuitem",
  "option",
  "checkbox",
  "radio",
  "switch",
  "combobox",
] as const;
const NEXT_FIELD =
  "following::*[self::input or self::select or self::textarea][1]";
const LACKS_LABEL =
  "not(ancestor::label or @id = //label/@for or @aria-label or @aria-labelledby or @aria-hidden)";
const CONSENT = /^(reject|decline|refuse|accept|allow|agree|got it|ok)\b/i;
const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** The page before a step, and what followed the step. */
interface Moment {
  state: string;
  text: string;
  element?: Locator;
  value?: string;
  requests: Request[];
  failures: Request[];
  errors: string[];
  /** Windows, dialogs and downloads. */
  others: number;
}

/** Whether a request is one such as `GET /api/items/*` or `POST /graphql#Add`. */
function matches(pattern: string, request: Request) {
  const [, method, path, operation] =
    /^(?:([A-Z]+) )?([^#]*)(?:#(.*))?$/.exec(pattern) ?? [];
  const parts = path.split("*").map((part) => part.replace(/\W/g, "\\$&"));
  const url = new URL(request.url());
  const isThere = [url.pathname, url.host + url.pathname].some((address) =>
    new RegExp(`^${parts.join(".*")}$`).test(address),
  );
  const said = `${url.search} ${request.postData()} ${Object.values(request.headers())}`;
  return (
    isThere &&
    (!method || method === request.method()) &&
    said.includes(operation ?? "")
  );
}

function isRead(request: Request) {
  const body = request.postData() ?? "";
  const isQuery =
    /"query"\s*:\s*"\s*(query\b|\{)/.test(body) && !/\bmutation\b/.test(body);
  return ["GET", "HEAD", "OPTIONS"].includes(request.method()) || isQuery;
}

function emptied(value: unknown): unknown {
  if (Array.isArray(value)) return [];
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, it]) => [name, emptied(it)]),
  );
}

const plain = (text: string) => text.replace(/\s+/g, "").toLowerCase();

export class Site {
  private origin = "";
  private mayWrite = false;
  private isRemoving = false;
  private hasTyped = false;
  private reads: string[] = [];
  private faults = new Map<string, string>();
  private slow?: string;
  private delayed?: Promise<void>;
  private pending = new Set<Request>();
  private noted?: string;
  private lastTraffic = 0;
  private moments: Moment[] = [];
  private mark = `Z${Math.random()
    .toString(26)
    .slice(2, 5)
    .replace(/\d/g, (digit) => "qrstuvwxyz"[+digit])}`;

  constructor(
    private page: Page,
    private baseURL?: string,
  ) {}

  async start() {
    const { page } = this;
    const now = () => this.moments[this.moments.length - 1];
    const end = (request: Request) => {
      if (this.pending.delete(request)) this.lastTraffic = Date.now();
    };
    const other = () => now() && now().others++;
    page.on("requestfinished", end);
    page.on("requestfailed", (request) => {
      if (!request.failure()?.errorText.includes("ABORTED"))
        now()?.failures.push(request);
      end(request);
    });
    page.on("response", (response) => {
      if (response.status() >= 400) now()?.failures.push(response.request());
    });
    page.on("pageerror", (error) => now()?.errors.push(error.message));
    page.on("console", (message) => {
      if (
        message.type() === "error" &&
        /\w(Error|Exception) ?:/.test(message.text())
      )
        now()?.errors.push(message.text());
    });
    page.on("popup", other).on("download", other).on("filechooser", other);
    page.on("dialog", (dialog) => {
      other();
      void (this.mayWrite || this.isRemoving
        ? dialog.accept()
        : dialog.dismiss());
    });
    await page.context().route("**/*", (route) => {
      now()?.requests.push(route.request());
      return this.answer(route).catch(() => {});
    });
    await setUp(this);
  }

  private async answer(route: Route) {
    const request = route.request();
    const fault = [...this.faults].find(([it]) => matches(it, request))?.[1];
    const isAllowed =
      this.mayWrite ||
      isRead(request) ||
      this.reads.some((it) => matches(it, request));
    // A write that is held is never answered, so that the page claims nothing.
    if (!isAllowed && (!fault || fault === "empty")) return;
    if (this.slow && !this.delayed && matches(this.slow, request)) {
      this.delayed = new Promise((resolve) => setTimeout(resolve, DELAY_MS));
      await this.delayed;
    }
    this.pending.add(request);
    if (!fault) return route.fallback();
    if (fault === "offline") return route.abort();
    if (fault !== "empty") return route.fulfill({ status: +fault, json: {} });
    const response = await route.fetch();
    return route.fulfill({ response, json: emptied(await response.json()) });
  }

  /** `BASE_URL`, or the config's `baseURL`, stands in for this origin. */
  async serveFrom(origin: string) {
    this.origin = process.env.BASE_URL ?? this.baseURL ?? origin;
    const pairs = (process.env.SITEGAUGE_COOKIE ?? "").matchAll(
      /\s*([^=;]+)=([^;]*)/g,
    );
    const url = new URL("/", this.origin).href;
    await this.page
      .context()
      .addCookies([...pairs].map(([, name, value]) => ({ name, value, url })));
  }

  async allowRequest(pattern: string) {
    this.reads.push(pattern);
  }

  async allowWrites() {
    this.mayWrite = true;
  }

  async holdWrites() {
    this.mayWrite = false;
  }

  async fail(pattern: string, how = "500") {
    this.faults.set(pattern, how);
  }

  async delayFirst(pattern: string) {
    this.slow = pattern;
  }

  /** The text with each `${NAME}` read from the environment. */
  withEnv(text: string) {
    return text.replace(/\$?\$\{(\w+)\}/g, (all, name: string) => {
      const value = all.startsWith("$$") ? all.slice(1) : process.env[name];
      if (value === undefined) throw new Error(`Set the variable ${name}`);
      return value;
    });
  }

  private own(text: string) {
    return text.split(MARK).join(this.mark);
  }

  private bySelector(name: string) {
    const [, kind, rest] = /^(css|xpath|testid)=(.*)$/s.exec(name) ?? [];
    if (kind === "testid") return this.page.getByTestId(rest);
    return kind
      ? this.page.locator(`${kind}=${rest.split(" >>> ").join(" ")}`)
      : undefined;
  }

  control(name: string) {
    const options = { name: this.own(name.replace(/…$/, "")) };
    const byText = this.page.getByText(options.name, { exact: true });
    return (
      this.bySelector(name) ??
      CONTROLS.reduce(
        (all, role) => all.or(this.page.getByRole(role, options)),
        byText,
      )
    );
  }

  field(name: string) {
    const { page } = this;
    const label = name.replace(/\s*[*…]$/, "");
    const named = page.locator(`[name=${JSON.stringify(label)}]`);
    const beside = page
      .getByText(label, { exact: true })
      .locator(`xpath=${NEXT_FIELD}[${LACKS_LABEL}]`);
    const labelled = page.getByLabel(label).or(page.getByPlaceholder(label));
    return (
      this.bySelector(name) ??
      labelled
        .or(named)
        .or(beside)
        .and(page.locator("input, select, textarea, [role], [contenteditable]"))
    );
  }

  named(name: string) {
    return (
      this.bySelector(name) ??
      this.page.getByText(name).or(this.page.getByLabel(name))
    );
  }

  /** Of several matches, the first of those with the shortest name. */
  private async one(locator: Locator) {
    const shown = locator.filter({ visible: true });
    await shown.first().waitFor({ timeout: LONGEST_WAIT_MS });
    const lengths = await shown.evaluateAll((elements) =>
      elements.map((element) => {
        const label = (element as HTMLInputElement).labels?.[0] ?? element;
        const name =
          element.getAttribute("aria-label") ?? label.textContent ?? "";
        const isBehind = !!element.closest("[aria-hidden=true], [inert]");
        const isControl = element.matches(
          "a, button, input, select, textarea, summary, [role]",
        );
        return (
          name.trim().length + (isBehind ? 1e6 : 0) + (isControl ? 0 : 1e3)
        );
      }),
    );
    return shown.nth(lengths.indexOf(Math.min(...lengths)));
  }

  private async settle() {
    const start = Date.now();
    let last: string | undefined;
    while (Date.now() - start < LONGEST_WAIT_MS) {
      const text = await this.text();
      const isQuiet =
        !this.pending.size && Date.now() - this.lastTraffic > QUIET_MS;
      if (isQuiet && text === last) return;
      last = text;
      await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
    }
  }

  /** What shows, with the values of fields. */
  private text() {
    const read = () => {
      const fields =
        document.querySelectorAll<HTMLInputElement>("input, textarea");
      return [
        document.body.innerText,
        ...[...fields].map((it) => it.value),
      ].join("\n");
    };
    return this.page.evaluate(read).catch(() => "");
  }

  private async state() {
    const look = await this.page.evaluate(() => [
      location.href.replace(/#[^/!]*$|#$/, ""),
      scrollY,
      getComputedStyle(document.body).backgroundColor,
      JSON.stringify(localStorage),
    ]);
    return `${look} ${await this.page.locator("body").ariaSnapshot()}`;
  }

  private valueOf(element?: Locator) {
    const read = (it: HTMLInputElement) =>
      [
        it.value,
        it.checked,
        it.ariaChecked,
        it.ariaValueNow,
        it.textContent,
      ].join();
    return element
      ?.evaluate(read, undefined, { timeout: 1000 })
      .catch(() => "");
  }

  private async step(act: () => Promise<unknown>, element?: Locator) {
    await element?.scrollIntoViewIfNeeded({ timeout: 1000 }).catch(() => {});
    const state = await this.state().catch(() => "");
    const [text, value] = [await this.text(), await this.valueOf(element)];
    this.moments.push({
      state,
      text,
      element,
      value,
      requests: [],
      failures: [],
      errors: [],
      others: 0,
    });
    await act();
    await this.settle();
  }

  private async on(locator: Locator, act: (it: Locator) => Promise<unknown>) {
    const element = await this.one(locator);
    await this.step(() => act(element), element);
  }

  /** Goes to an address, and dismisses a consent overlay. */
  async open(address: string) {
    await this.goto(address);
    const overlay = this.page.locator(
      "[role=dialog], [role=region], dialog, [id*=consent i], [class*=consent i], [id*=cookie i], [class*=cookie i]",
    );
    const buttons = overlay
      .filter({ hasText: /cookie/i })
      .getByRole("button", { name: CONSENT });
    if (await buttons.count()) await this.step(() => buttons.last().click());
  }

  async goto(address: string) {
    await this.step(() => this.page.goto(new URL(address, this.origin).href));
  }

  async back() {
    await this.step(() => this.page.goBack());
  }

  async reload() {
    this.hasTyped = false;
    await this.step(() => this.page.reload());
  }

  async press(key: string) {
    await this.step(() => this.page.keyboard.press(key));
  }

  async click(locator: Locator) {
    // A button that is rightly disabled while its write is slow takes no click.
    const isSlow = !!this.delayed;
    if (isSlow && !(await locator.filter({ visible: true }).count())) return;
    await this.on(locator, (it) =>
      it.click({ force: isSlow, noWaitAfter: true }),
    );
  }

  /** Clicks the match that stands in the item which this test has made. */
  async clickInOwnItem(locator: Locator) {
    const items = this.page.locator("body *", { hasText: this.mark });
    const inItem = items.filter({ has: locator }).last().locator(locator);
    await expect(inItem, "one such control in the item").toHaveCount(1);
    this.isRemoving = true;
    await this.click(inItem);
  }

  async doubleClick(locator: Locator) {
    await this.on(locator, (it) => it.dblclick());
  }

  async hover(locator: Locator) {
    await this.on(locator, (it) => it.hover());
  }

  async drag(locator: Locator, onto: string) {
    await this.on(locator, async (it) =>
      it.dragTo(await this.one(this.named(onto))),
    );
  }

  async scroll(locator: Locator, to?: string) {
    const [left, top] = (to ?? "").split(",").map(Number);
    await this.on(
      locator,
      async (it) =>
        to && it.evaluate((box, at) => box.scrollTo(at), { left, top }),
    );
  }

  async fill(locator: Locator, text: string) {
    this.hasTyped = true;
    await this.on(locator, (it) => it.fill(this.own(text)));
  }

  async check(locator: Locator, state = "on") {
    await this.step(() =>
      locator.first().setChecked(state === "on", { force: true }),
    );
  }

  async upload(locator: Locator, name: string) {
    const mimeType = name.endsWith(".png") ? "image/png" : "text/plain";
    const sample = { name, mimeType, buffer: Buffer.from(PIXEL, "base64") };
    await this.step(() =>
      locator.first().setInputFiles(existsSync(name) ? name : sample),
    );
  }

  /** Chooses an option or, without one, any other value. */
  async select(locator: Locator, option: string) {
    await this.on(locator, async (it) => {
      const is = (kind: string) =>
        it.evaluate((field, kind) => field.matches(kind), kind);
      if (await is("select")) return it.selectOption({ label: option });
      if (await is("[type=range], [role=slider]"))
        return it.press("ArrowRight");
      await it.click();
      if (option)
        await (
          await this.one(this.page.getByRole("option", { name: option }))
        ).click();
    });
  }

  private since(steps = 1) {
    return this.moments.slice(-steps);
  }

  async expectEffect(steps = 1) {
    const [first, last] = [this.since(steps)[0], this.since()[0]];
    const calls = last.requests.filter((it) =>
      ["fetch", "xhr", "document"].includes(it.resourceType()),
    );
    const hasEffect = async () =>
      calls.length + last.others > 0 || (await this.state()) !== first.state;
    await expect.poll(hasEffect, "the step has an effect").toBe(true);
  }

  async expectNewText() {
    const known = this.since()[0].text.split("\n");
    const isNew = (line: string) =>
      /\p{L}{2}/u.test(line) && !known.includes(line);
    await expect
      .poll(
        async () => (await this.text()).split("\n").some(isNew),
        "new words show",
      )
      .toBe(true);
  }

  async expectNewValue() {
    const [{ element, value }] = this.since();
    await expect.poll(() => this.valueOf(element)).not.toBe(value);
  }

  async noteValue(locator: Locator) {
    this.noted = await this.valueOf(await this.one(locator));
  }

  async expectNotedValue(locator: Locator) {
    const element = await this.one(locator);
    await expect.poll(() => this.valueOf(element)).toBe(this.noted);
  }

  async expectNewOrder() {
    const [{ element, text }] = this.since();
    const words = (text: string) =>
      text.replace(/[^\p{L}\p{N}]|(sorted )?(a|de)scending/giu, "");
    // The rows may have been in the first click's order already.
    if (element && words(await this.text()) === words(text))
      await this.step(() => element.click());
    expect(words(await this.text()), "the rows").not.toBe(words(text));
  }

  async expectNoError() {
    expect(this.since()[0].errors).toEqual([]);
  }

  async expectSuccess(pattern: string) {
    const failed = this.since()[0].failures.filter((it) =>
      matches(pattern, it),
    );
    expect(
      failed.map((it) => it.url()),
      "failed requests",
    ).toEqual([]);
  }

  async expectAtMost(times: number, pattern: string) {
    await this.finishDelay();
    const sent = this.since(times + 1).flatMap((it) => it.requests);
    expect(
      sent.filter((it) => matches(pattern, it)).length,
    ).toBeLessThanOrEqual(times);
  }

  async expectContent() {
    const main = this.page
      .getByRole("main")
      .or(this.page.locator("body"))
      .last();
    await expect.poll(() => main.ariaSnapshot()).toMatch(/: \S|"|:\n/);
  }

  async expectEarlierPage() {
    await expect.poll(() => this.state()).toBe(this.since(2)[0].state);
  }

  /** One of these texts shows. */
  async expectText(...texts: string[]) {
    const shows = async () => {
      // What the test has just typed into a field proves nothing.
      const body = this.page.locator("body");
      const shown = plain(
        await (this.hasTyped ? body.innerText() : this.text()),
      );
      // An item is known without its numbers, which may be its rank or its age.
      const both = `${shown} ${shown.replace(/\d/g, "")}`;
      return texts.some((text) => both.includes(plain(this.own(text))));
    };
    await expect.poll(shows, `one of these shows: ${texts}`).toBe(true);
  }

  async expectNoText(text: string) {
    await this.finishDelay();
    const body = await this.page.locator("body").innerText();
    const lines = [...body.split(/[\n\t]/), await this.page.title()];
    // "Not saved" does not say "Saved", though a style may change its letters' case.
    const unwanted = this.own(text);
    const says = (line: string) =>
      line.includes(unwanted) || plain(line).startsWith(plain(unwanted));
    expect(lines.filter(says)).toEqual([]);
  }

  async expectAnotherOrder(...texts: string[]) {
    const cells = (await this.text()).split(/[\n\t]/).map(plain);
    const shown = cells.filter((cell) =>
      texts.some((it) => plain(it) === cell),
    );
    expect(shown.length, "the items show").toBeGreaterThan(1);
    expect(shown.join("\n")).not.toContain(texts.map(plain).join("\n"));
  }

  /** An element shows, and holds this text or stands beside it. */
  async expectShown(locator: Locator, text = "") {
    const element = await this.one(locator);
    const read = (it: HTMLInputElement) =>
      it.value ?? it.parentElement?.innerText ?? "";
    await expect
      .poll(async () => `${await element.evaluate(read)}`)
      .toContain(text);
  }

  async expectCount(locator: Locator, count: number) {
    await expect(locator.filter({ visible: true })).toHaveCount(count);
  }

  async expectUrl(part: string) {
    await expect.poll(() => this.page.url()).toContain(part);
  }

  private async finishDelay() {
    await this.delayed;
    await this.settle();
  }
}

export const test = base.extend<{ site: Site }>({
  site: async ({ page, baseURL }, use) => {
    const site = new Site(page, baseURL);
    await site.start();
    await use(site);
  },
});
