"use server";
// Every action is a POST to the page that calls it. Those that write add a line to the file that PLOT_DATA names.
import { appendFile } from "node:fs/promises";

const store = (line) => appendFile(process.env.PLOT_DATA, `${line}\n`);

export async function listEvents() {
  return ["Seed swap", "Open day"];
}

export async function listRules() {
  return ["No bonfires before dusk"];
}

export async function listNotices() {
  return ["The gate has a new lock, and the code is on the board in the shed."];
}

export async function takePlot() {
  await store("plot taken");
}

export async function setDay(day) {
  await store(`day ${day}`);
  return day;
}

export async function leaveNote(form) {
  await store(`note ${form.get("note")}`);
}

export async function countVisit() {
  await store("visit");
}
