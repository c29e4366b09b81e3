"use strict";

// Users' text enters the page only as text nodes.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const data = JSON.parse(document.getElementById("data").textContent);
const nameOf = (workload) => (workload.namespace ? `${workload.namespace}/` : "") + workload.name;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

