// What the module says in Foundry. Names and labels from the tower stay text.

/** @typedef {import("./tower.js").Change} Change */

/** Foundry also makes links and rolls of @ and [[ in a message, so those are broken up. @param {string} text */
const escaped = (text) => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`).replace(/[@[:]/g, "$&\u200b");

/** @param {string} text */
export const warn = (text) => void ui.notifications?.warn(`Dice tower: ${text.replace(/[<>]/g, "")}`);

/** @param {string} text */
export const inform = (text) => void ui.notifications?.info(`Dice tower: ${text}`);

/** @param {Change} change */
const titleOf = ({ player, check, mark }) => `${player ? `${player}: ` : ""}${check}${mark ? ` (${mark})` : ""}`;

/** @param {string} key Names a roll of one tower. */
function messageFor(key) {
  const messages = /** @type {ChatMessage[]} */ (/** @type {unknown} */ (game.messages?.contents ?? []));
  return messages.find((message) => message.getFlag("dicetower", "roll") === key);
}

/** A loose throw, in the user's roll mode. @param {Change} change @param {string} key */
export async function post(change, key) {
  const { dice, summary, number } = change;
  const sizes = [...new Set(dice.map((die) => die.faces))];
  const pools = sizes.map((faces) => {
    const results = dice.filter((die) => die.faces === faces).map(({ result, active }) => ({ result, active }));
    return { class: "Die", number: results.length, faces, modifiers: [], options: {}, results, evaluated: true };
  });
  const plus = { class: "OperatorTerm", operator: "+", options: {}, evaluated: true };
  const total = dice.reduce((sum, die) => sum + (die.active ? die.result : 0), 0);
  const terms = pools.length ? pools.flatMap((pool) => [plus, pool]).slice(1) : [];
  const formula = pools.map((pool) => `${pool.number}d${pool.faces}`).join(" + ");
  const data = { class: "Roll", options: {}, dice: [], formula, terms, total, evaluated: true };
  // Foundry's own card shows the sum of the faces, which for any other kind of check would be a wrong number.
  const isSum = total === number;
  await Roll.fromData(/** @type {Roll.Data} */ (/** @type {unknown} */ (data))).toMessage({
    speaker: ChatMessage.getSpeaker(),
    flavor: escaped(isSum ? `${titleOf(change)}. ${summary}` : titleOf(change)),
    flags: { dicetower: { roll: key } },
    ...(!isSum && { content: `<p>${escaped(summary)}</p>` }),
  });
}

/** @param {Change} change @param {string} key */
export async function strikeOut(change, key) {
  const content = `<p><s>${escaped(change.summary)}</s> (${change.status})</p>`;
  await messageFor(key)?.update({ flavor: escaped(titleOf(change)), content });
}

/** Foundry cannot take a face back, so people are told. It is whispered, since the roll may have been private.
 * @param {Change} change */
export async function ownUp(change) {
  const faces = change.dice.map((die) => die.result).join(", ");
  const what = change.status === "standing" ? `now reads ${faces}` : `was ${faces}, and has been ${change.status}`;
  const text = `${change.check} ${what}. Foundry has already used it, so change that roll by hand.`;
  const hearers = game.users?.filter((user) => user.isGM || user.isSelf) ?? [];
  warn(text);
  await ChatMessage.create({ content: `<p>${escaped(text)}</p>`, whisper: hearers.map((user) => user.id) });
}
