import Link from "next/link";

export const metadata = { title: "Allotment society" };

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>
        <nav>
          <Link href="/">Plots</Link> <Link href="/notices">Notices</Link>
        </nav>
        <main>{children}</main>
      </body>
    </html>
  );
}
