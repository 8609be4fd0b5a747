// Plays one flow with Midscene's own YAML player, with its cache on: node play.mjs FLOW SERIAL RESULT
import { readFileSync } from "node:fs";
import { agentFromAdbDevice } from "@midscene/android";
import { ScriptPlayer, parseYamlScript } from "@midscene/core/yaml";

const [file, serial, output] = process.argv.slice(2);
const script = parseYamlScript(readFileSync(file, "utf8"), file);
script.android.output = output;

const player = new ScriptPlayer(script, async () => {
  const agent = await agentFromAdbDevice(serial, { cache: { id: "flow" } });
  return { agent, freeFn: [{ name: "agent", fn: () => agent.destroy() }] };
});
await player.run();

if (player.status !== "done") {
  console.error(String(player.errorInSetup ?? player.taskStatusList.find((task) => task.error)?.error));
}
process.exit(player.status === "done" ? 0 : 1);
