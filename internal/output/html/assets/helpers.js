"use strict";
// What all the scripts use. They are joined into one, and this comes first.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const formatNumber = new Intl.NumberFormat("en-US").format;

// escapeInvisible spells out characters that are invisible, or that would reorder the text around them.
function escapeInvisible(text) {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
}

// element creates an element. Strings become text nodes, never markup, and falsy children are left out.
function element(tag, className, ...children) {
  const created = document.createElement(tag);
  if (className) created.className = className;
  for (const child of children) {
    if (child) created.append(typeof child === "string" ? escapeInvisible(child) : child);
  }
  return created;
}

function setText(id, text) {
  byId(id).textContent = escapeInvisible(text);
}

const badgeElement = (badge, tag = "span") => element(tag, `mark ${badge.tone ?? ""}`, badge.text);

// reveal shows a section, which starts hidden, and returns it.
function reveal(id) {
  byId(id).hidden = false;
  return byId(id);
}
