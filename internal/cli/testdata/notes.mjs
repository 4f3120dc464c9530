// A server whose notes outlast a visitor. Opening one fails, and printing logs an error.
import { createServer } from "node:http";

/** @type {string[]} */
let notes = [];
createServer((request, response) => {
  const url = new URL(request.url ?? "/", "http://localhost");
  response.setHeader("content-type", "text/html");
  if (url.pathname === "/reset") notes = [];
  if (url.pathname === "/print") console.error(new Error("no printer"));
  if (url.pathname === "/note" && notes.length > 0) response.statusCode = 500;
  if (url.pathname === "/add") notes.push("Note");
  if (url.pathname === "/quit") process.exit(3);
  const button = (/** @type {string} */ name) => `<form method=post action=/${name}><button>${name}</button></form>`;
  if (request.method === "POST") response.writeHead(303, { location: "/" });
  response.end(`<!doctype html>${button("add")}${button("print")}${process.argv[3] ? button("quit") : ""}${notes.length > 0 ? "<a href=/note>Open</a>" : ""}`);
}).listen(Number(process.argv[2]), "127.0.0.1");
