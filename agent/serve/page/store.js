/** What lasts as long as the tab. A browser may forbid storage, and it then lasts until a reload. */

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`tkgqa ${name}`));
  } catch {
    return null;
  }
}

/** @returns {boolean} Whether there was room. Null deletes the entry. */
export function keep(name, value) {
  try {
    if (value === null) sessionStorage.removeItem(`tkgqa ${name}`);
    else sessionStorage.setItem(`tkgqa ${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
