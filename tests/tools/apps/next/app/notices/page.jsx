"use client";
import { useEffect, useState } from "react";
import { countVisit, listNotices } from "../actions";

export default function Notices() {
  const [notices, setNotices] = useState();
  useEffect(() => {
    listNotices().then(setNotices, () => {});
    countVisit().catch(() => {});
  }, []);
  return notices ? <p id="notice" style={{ color: "#ccc" }}>{notices}</p> : null;
}
