import { getElement } from "./dom.ts";
import { setUpGrounding } from "./grounding.ts";
import { setUpHistory } from "./history.ts";
import { setUpInjection } from "./injection.ts";
import { setUpStream } from "./stream.ts";

const tabs = [...document.querySelectorAll<HTMLElement>("[role=tab]")];

function selectTab(selected: HTMLElement): void {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", `${tab === selected}`);
    tab.tabIndex = tab === selected ? 0 : -1;
    getElement(tab.getAttribute("aria-controls")!).hidden = tab !== selected;
  }
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => selectTab(tab));
  tab.addEventListener("keydown", (event) => {
    const next =
      { ArrowRight: (index + 1) % tabs.length, ArrowLeft: index - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    selectTab(tabs.at(next)!);
    tabs.at(next)!.focus();
  });
});

selectTab(tabs[0]);
setUpStream();
setUpInjection();
setUpHistory();
setUpGrounding();
