// DOM helpers. String children become text nodes and are never parsed as HTML.
const populateElement = (node, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
};

export const createElement = (tag, attributes = {}, ...children) =>
  populateElement(document.createElement(tag), attributes, children);

export const createSvgElement = (tag, attributes = {}, ...children) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const createButton = (label, click, className = "secondary small") =>
  createElement("button", { type: "button", class: className, click }, label);

export const getElement = (id) => document.getElementById(id);

export const getLanguageAttributes = ({ tag, direction }) => ({ lang: tag, dir: direction });

export const formatTimestamp = (timestamp, timeStyle = "short") =>
  new Date(timestamp).toLocaleString([], { dateStyle: "medium", timeStyle });
