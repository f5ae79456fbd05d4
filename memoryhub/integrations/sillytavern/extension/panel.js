/** The extension's drawer. Whatever came from a chat or a server is shown as text. */

import { call } from "./hub.js";
import { HalfLoaded } from "./syncing.js";
import { changeSettings, settings } from "./tavern.js";

/** @import {Settings} from "./types.js" */

/**
 * @param {string} selector
 * @returns {HTMLInputElement}
 */
function part(selector) {
  return /** @type {HTMLInputElement} */ (document.querySelector(`#memoryhub ${selector}`));
}

/** @param {{onChange: () => void, onMatch: () => void}} listeners */
export async function addPanel({ onChange, onMatch }) {
  const html = await (await fetch(new URL("panel.html", import.meta.url))).text();
  document.querySelector("#extensions_settings2")?.insertAdjacentHTML("beforeend", html);
  showWorlds([settings().world]);
  for (const [name, value] of Object.entries(settings())) {
    const field = part(`[name=${name}]`);
    if (!field) continue;
    Object.assign(field, field.type === "checkbox" ? { checked: value } : { value });
    field.addEventListener("change", async () => {
      if (!field.reportValidity()) return;
      changeSettings({ [name]: valueIn(field) });
      if (!["address", "key"].includes(name) || (await testKey())) onChange();
    });
  }
  part("[name=test]").addEventListener("click", async () => (await testKey()) && onChange());
  part("[name=match]").addEventListener("click", onMatch);
  showRecalled(null);
}

/** @param {string} text */
export function showStatus(text) {
  part("#memoryhub-status").textContent = text;
  part("#memoryhub-status").classList.remove("memoryhub-problem");
  part("[name=match]").hidden = true;
}

/** @param {unknown} error */
export function showProblem(error, consequence = "") {
  showStatus(`${error instanceof Error ? error.message : error} ${consequence}`.trim());
  part("#memoryhub-status").classList.add("memoryhub-problem");
  part("[name=match]").hidden = !(error instanceof HalfLoaded);
}

/** @param {{name: string, text: string} | null} recalled */
export function showRecalled(recalled) {
  part("#memoryhub-recalled-by").textContent = recalled ? `Last recalled, by ${recalled.name}` : "Last recalled";
  part("#memoryhub-recalled").textContent = recalled?.text || "Nothing.";
}

async function testKey() {
  try {
    /** @type {{worlds: string[], read_only: boolean}} */
    const { worlds, read_only } = await call(settings(), "GET", "key");
    if (read_only) throw new Error("This key is read-only, so it could remember nothing.");
    if (worlds.length === 0) throw new Error("This key opens no world.");
    if (!worlds.includes(settings().world)) changeSettings({ world: worlds[0] });
    showWorlds(worlds);
    showStatus("Connected.");
    return true;
  } catch (error) {
    showProblem(error);
    return false;
  }
}

/** @param {string[]} worlds */
function showWorlds(worlds) {
  const options = worlds.map((world) => new Option(world, world, false, world === settings().world));
  part("[name=world]").replaceChildren(...options);
}

/**
 * @param {HTMLInputElement} field
 * @returns {Settings[keyof Settings]}
 */
function valueIn(field) {
  if (field.type === "checkbox") return field.checked;
  return field.type === "number" ? field.valueAsNumber : field.value.trim();
}
