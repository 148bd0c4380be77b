// One drawer in full, where a quotation leads.

import { href, link } from "../dom.js";
import { drawerCard } from "../drawers.js";
import { call } from "../palace.js";
import { heading } from "../parts.js";
import { fullDay } from "../words.js";

export default async function ({ id }) {
  const drawer = await call("get_drawer", { drawer_id: id });
  return [
    heading(fullDay(drawer.date), ["One drawer · ", link("the whole day", "day", { date: drawer.date })]),
    drawerCard(drawer, true, () => (location.hash = href("day", { date: drawer.date }))),
  ];
}
