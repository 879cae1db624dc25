// What outlasts the page: the browser's storage, links, and downloaded files.
/* exported kept, keep, download, linkButton, mostLinkLetters */
/* global button, el */

const mostLinkLetters = 20000;

/**
 * @template Value
 * @param {string} key
 * @param {Value} otherwise if there is none, or the browser keeps nothing for a page like this
 * @returns {Value}
 */
function kept(key, otherwise) {
  try {
    const text = localStorage.getItem(`streamscope-${key}`);
    return text === null ? otherwise : typeof otherwise === "string" ? text : JSON.parse(text);
  } catch (refused) {
    return otherwise;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 */
function keep(key, value) {
  try {
    localStorage.setItem(`streamscope-${key}`, typeof value === "string" ? value : JSON.stringify(value));
  } catch (refused) {
    document.body.classList.add("forgetful");
  }
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
function download(name, content) {
  el("a", { download: name, href: URL.createObjectURL(new Blob([content])) }).click();
}

/**
 * It shows the link in a field, since a local page may not use the clipboard.
 * @param {() => Record<string, string>} place
 */
function linkButton(place) {
  const field = el("input", { className: "link", readOnly: true, hidden: true, ariaLabel: "Link" });
  const show = () => {
    const hash = String(new URLSearchParams(place()));
    field.value = hash.length > mostLinkLetters
      ? "This is too long for a link. Download it instead."
      : `${location.href.split("#")[0]}#${hash}`;
    field.hidden = false;
    field.focus();
    field.select();
    document.addEventListener("input", () => (field.hidden = true), { once: true });
  };
  return el("span", {}, button("Link to this", show), field);
}
