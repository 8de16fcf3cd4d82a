// Streamlit adds a history entry for every parameter that a page writes, its defaults too.
// Only the first change after a person's action gets one here, so that Back undoes that action.
{
  const push = history.pushState.bind(history);
  let acted = false;
  for (const action of ["click", "keydown", "pointerup"]) {
    addEventListener(action, () => (acted = true), true);
  }
  addEventListener("popstate", () => (acted = false));
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
  };
}
