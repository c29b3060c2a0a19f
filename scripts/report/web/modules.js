// Collects Vega's modules, which follow. Each calls `define`, after its name is put in `next`.

const vega = {};

function define(needs, fill) {
  // One module's file and name differ.
  const find = (name) => vega[name.replace("vega-selections", "vega-selection")];
  const exports = (vega[define.next] = {});
  fill(...needs.map((name) => (name === "exports" ? exports : find(name))));
}
define.amd = true;
