// A document's text is only ever set as textContent or as a field's value, so it can't run.
const WORDS = {
  queue: ["Doubts", "待核"], sample: ["Spot check", "抽查"], search: ["Search ( / )", "搜索（/）"], other: ["中文", "English"],
  source: ["Source", "原文"], around: ["As read, around it", "上下文（解析结果）"], read: ["What was read", "识别结果"],
  accept: ["Accept (A)", "接受（A）"], correct: ["Save correction (Enter)", "保存更正（回车）"], exclude: ["Exclude (X)", "排除（X）"],
  undo: ["Undo (U)", "撤销（U）"], keys: ["J and K move. E edits, and Esc leaves a field.", "J、K 上下移动；E 编辑；Esc 退出输入框。"],
  items: ["items", "条"], page: ["page", "页"], line: ["line", "行"], earlier: ["Earlier verdict", "此前结论"],
};
const REASONS = [
  [/OCR read a number as (\S+) and as no number/g, "OCR 第一次读作 $1，第二次未读出数字"],
  [/OCR read a number as (\S+) and as /g, "OCR 两次读数不同：$1 与 "], [/OCR is unsure of a line/g, "OCR 对该行没有把握"],
  [/OCR is unsure of /g, "OCR 没有把握："], [/(a line|part of a line|some of the page) is illegible/g, "字迹无法辨认"],
  [/it is handwritten/g, "手写内容"], [/a formula('s layout could not be recovered| could not be converted)/g, "公式未能还原"],
  [/a grade outside 0–100%/g, "品位超出 0–100%"], [/an interval that ends above its start/g, "区间终点浅于起点"],
  [/text looks garbled, as if in another encoding/g, "疑似乱码"], [/an unreadable character touches a number/g, "数字旁有无法识别的字符"],
  [/holds characters that could not be read/g, "含无法识别的字符"], [/a letter stands for a digit in /g, "字母混入数字："],
  [/two numbers share a cell.*/g, "一格中有两个数，列可能错位"], [/minutes or seconds of 60 or more/g, "分或秒不小于 60"],
  [/a row has (\d+) cells where the table has (\d+).*/g, "该行有 $1 格，而表有 $2 列，列位不确定"],
  [/the comma in (\S+) under (.*) may mark decimals or thousands/g, "$2 列 $1 中的逗号可能是小数点或千分位"],
  [/the source has changed since this was reviewed/g, "复核后源文件已变更"],
];
const $ = (id) => document.getElementById(id);
const key = location.hash.slice(1);
let chinese = navigator.language.startsWith("zh"), items = [], at = 0, total = 0, busy = false;
const decided = [];
const word = (name) => WORDS[name][+chinese];
const reason = (text) => (chinese ? REASONS.reduce((said, pair) => said.replace(...pair), text) : text);
const make = (tag, textContent, ...children) => {
  const element = Object.assign(document.createElement(tag), { textContent });
  element.append(...children);
  return element;
};

async function ask(action, body = {}) {
  const response = await fetch(action, { method: "POST", headers: { "X-Key": key }, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function draw() {
  document.documentElement.lang = chinese ? "zh-CN" : "en";
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = word(element.dataset.word);
  $("query").placeholder = word("search");
  $("message").textContent = `${items.filter((item) => item.done).length} / ${total} ${word("items")}`;
  $("items").replaceChildren(...items.map((item, index) => {
    const row = make("li", "", make("span", (item.done ? "✓ " : "") + (item.cells.join(" ") || reason(item.doubt))), make("small", item.source));
    row.className = `${index === at ? "current" : ""} ${item.done ? "done" : ""}`;
    row.onclick = () => go(index);
    return row;
  }));
  $("items").children[at]?.scrollIntoView({ block: "nearest" });
  const item = items[at];
  $("item").hidden = !item;
  if (!item) return;
  $("place").textContent = [item.source, item.page && `${word("page")} ${item.page}`, item.line && `${word("line")} ${item.line}`].filter(Boolean).join(" · ");
  $("doubt").textContent = reason(item.doubt);
  $("earlier").textContent = item.earlier && `${word("earlier")}: ${item.earlier}`;
  $("correct").hidden = !item.is_editable;
  $("cells").replaceChildren(...(item.is_editable ? item.corrected ?? item.cells : []).map((cell, column) =>
    make("label", "", make("span", item.header[column] ?? ""), Object.assign(make("textarea", ""), { value: cell }))));
  drawSource(item);
}

async function drawSource(item) {
  $("source").replaceChildren();
  const source = await ask("source", { id: item.id }).catch((error) => ({ lines: [["", error.message, false]] }));
  if (item !== items[at]) return;
  $("source-title").textContent = word(source.as_read ? "around" : "source");
  $("source").replaceChildren(...(source.picture
    ? [Object.assign(make("img", ""), { src: `data:image/png;base64,${source.picture}`, alt: word("source") })]
    : source.lines.map(([number, text, own]) => make(own ? "mark" : "div", `${number ?? ""}  ${text}`))));
}

function go(index) {
  at = Math.max(0, Math.min(index, items.length - 1));
  draw();
}

// One action at a time, so that a key held down can't judge an item that was never seen.
async function act(action) {
  if (busy) return;
  busy = true;
  try { await action(); } catch (error) { $("message").textContent = error.message; } finally { busy = false; }
}

const load = (action, body) => act(async () => {
  ({ items, total } = await ask(action, body));
  document.activeElement.blur();
  go(0);
});

const decide = (verdict) => act(async () => {
  const item = items[at];
  if (!item) return;
  const typed = [...$("cells").querySelectorAll("textarea")].map((field) => field.value);
  const isChanged = typed.some((cell, column) => cell !== item.cells[column]);
  if (verdict !== "exclude") verdict = isChanged ? "correct" : "accept";
  await ask(verdict, { id: item.id, cells: verdict === "correct" ? typed : [] });
  Object.assign(item, { done: true, corrected: typed });
  decided.push(item);
  go(at + 1);
});

const undo = () => act(async () => {
  const item = items[at]?.done || items[at]?.earlier ? items[at] : decided.pop();
  if (!item) return;
  await ask("undo", { id: item.id });
  Object.assign(item, { done: false, corrected: undefined, earlier: "" });
  go(items.includes(item) ? items.indexOf(item) : at);
});

const KEYS = {
  a: () => decide("accept"), x: () => decide("exclude"), u: undo, j: () => go(at + 1), k: () => go(at - 1),
  arrowdown: () => go(at + 1), arrowup: () => go(at - 1), e: () => $("cells").querySelector("textarea")?.focus(), "/": () => $("query").focus(),
};
document.onkeydown = (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = !event.target.matches("input, textarea") ? KEYS[event.key.toLowerCase()]
    : event.key === "Escape" ? () => event.target.blur()
    : event.key !== "Enter" ? undefined
    : event.target === $("query") ? () => load("search", { query: $("query").value }) : () => decide("correct");
  if (action) {
    event.preventDefault();
    action();
  }
};
for (const name of ["queue", "sample"]) $(name).onclick = () => load(name);
for (const name of ["accept", "correct", "exclude"]) $(name).onclick = () => decide(name);
$("undo").onclick = undo;
$("language").onclick = () => {
  chinese = !chinese;
  draw();
};
draw();
load("queue");
