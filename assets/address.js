// Streamlit adds a history entry for each change of the address, so Back would take hundreds of clicks.
export default function () {
  history.addEntry ??= history.pushState;
  history.pushState = (state, title, address) => {
    const samePage = new URL(address, location.href).pathname === location.pathname;
    (samePage ? history.replaceState : history.addEntry).call(history, state, title, address);
  };
}
