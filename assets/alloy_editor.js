// The formula box and the sliders. Gestures go to Python one request at a time, so none is lost or
// overtaken. The reply holds the new amounts and the live views; the rest of the page follows in a pause.
const ROW = `<b></b><input type="range" min="0" max="100" step="0.1">
  <input type="number" min="0" max="100" step="any"><button></button><button>close</button>`;
const FRAME = `<label>Alloy<input type="text" spellcheck="false"
  placeholder="Such as Al0.5CoCrFeNi or V-4Cr-4Ti (wt%)"></label>
  <p role="alert"></p><small></small><div class="sliders"></div><p role="status"></p>`;
const DRAG_MS = 80; // How often the views follow a drag.
const PAUSE_MS = 120;

class Editor {
  waiting = [];
  sent = [];

  constructor(root) {
    root.innerHTML = FRAME;
    [, this.error, this.reading, this.list, this.remark] = root.children;
    this.formula = root.querySelector("input");
    this.formula.onchange = () => this.report("type", "", this.formula.value);
    root.addEventListener("input", ({ target }) => (target.editing = true));
    for (const type of ["change", "focusout"]) root.addEventListener(type, ({ target }) => (target.editing = false));
  }

  report(action, symbol, value) {
    const previous = this.waiting.at(-1);
    if (action === "set" && previous?.action === "set" && previous.symbol === symbol) this.waiting.pop();
    this.waiting.push({ action, symbol, value });
    if (!this.sent.length) this.send();
  }

  async send() {
    clearTimeout(this.pause);
    this.sent = this.waiting.splice(0);
    const body = JSON.stringify({ token: this.data.token, gestures: this.sent });
    const reply = await fetch("gestures", { method: "POST", body })
      .then((response) => response.json())
      .catch(() => ({ ...this.data, error: "The workbench did not answer, so that change was not made." }));
    this.sent = [];
    this.show(reply);
    document.querySelectorAll(".live").forEach((element) => element.follow?.(reply));
    if (this.waiting.length) this.send();
    else this.pause = setTimeout(() => this.list.isConnected && this.rerun("moved", reply.version), PAUSE_MS);
  }

  isPending(symbol) {
    return [...this.sent, ...this.waiting].some((gesture) => gesture.symbol === symbol);
  }

  addRow(symbol) {
    const row = this.list.appendChild(document.createElement("div"));
    row.innerHTML = ROW;
    const [name, slider, number, lock, remove] = row.children;
    const set = (input) => Number.isFinite(input.valueAsNumber) && this.report("set", symbol, input.valueAsNumber);
    const endDrag = () => (row.drag = clearTimeout(row.drag));
    name.textContent = slider.ariaLabel = row.dataset.symbol = symbol;
    number.ariaLabel = `Amount of ${symbol}`;
    remove.title = remove.ariaLabel = `Remove ${symbol}`;
    slider.oninput = () => (row.drag ??= setTimeout(() => (endDrag(), set(slider)), DRAG_MS));
    slider.onchange = () => (endDrag(), set(slider));
    number.onchange = () => set(number);
    lock.onclick = () => {
      this.showLock(row, !slider.disabled);
      this.report("lock", symbol, slider.disabled);
    };
    // The second click of a double click would land on the next element's button.
    remove.onclick = ({ detail }) => detail > 1 || this.report("remove", symbol);
  }

  showLock(row, locked) {
    const [, slider, number, lock] = row.children;
    slider.disabled = number.disabled = locked;
    lock.textContent = locked ? "lock" : "lock_open";
    lock.title = lock.ariaLabel = `${locked ? "Unlock" : "Lock"} ${row.dataset.symbol}`;
  }

  showRow(row, { symbol, percent, locked }) {
    const [, slider, number, , remove] = row.children;
    if (this.isPending(symbol)) return;
    for (const input of [slider, number]) if (!input.editing) input.value = Number(percent.toPrecision(4));
    this.showLock(row, locked);
    remove.disabled = this.data.rows.length === 1;
  }

  show(data) {
    if (data.version < this.data?.version) return;
    this.data = data;
    const symbols = data.rows.map((row) => row.symbol);
    if ([...this.list.children].map((row) => row.dataset.symbol).join() !== symbols.join()) {
      this.list.replaceChildren();
      symbols.forEach((symbol) => this.addRow(symbol));
    }
    data.rows.forEach((row, i) => this.showRow(this.list.children[i], row));
    if (!this.formula.editing && !this.isPending("")) this.formula.value = data.formula;
    for (const part of ["error", "reading", "remark"]) this[part].textContent = data[part];
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".alloy_editor");
  root.editor ??= new Editor(root);
  root.editor.rerun = setTriggerValue;
  root.editor.show({ views: {}, ...data });
}
