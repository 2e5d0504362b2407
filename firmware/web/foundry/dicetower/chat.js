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

/** Its total is the tower's number, since that is what Apply Damage takes. @param {Change["dice"]} dice @param {number} total */
function rollOf(dice, total) {
  const done = { options: {}, evaluated: true };
  const sign = (operator = "+") => ({ ...done, class: "OperatorTerm", operator });
  const pools = [...new Set(dice.map((die) => die.faces))].map((faces) => {
    const results = dice.filter((die) => die.faces === faces).map(({ result, active }) => ({ result, active }));
    return { ...done, class: "Die", number: results.length, faces, modifiers: [], results };
  });
  /** @type {object[]} */
  const terms = pools.flatMap((pool) => [sign(), pool]).slice(1);
  let formula = pools.map((pool) => `${pool.number}d${pool.faces}`).join(" + ");
  const rest = total - dice.reduce((sum, die) => sum + (die.active ? die.result : 0), 0);
  if (!pools.length) {
    terms.push({ ...done, class: "NumericTerm", number: rest });
    formula = `${rest}`;
  } else if (rest) {
    const operator = rest < 0 ? "-" : "+";
    terms.push(sign(operator), { ...done, class: "NumericTerm", number: Math.abs(rest) });
    formula += ` ${operator} ${Math.abs(rest)}`;
  }
  const data = { ...done, class: "Roll", dice: [], formula, terms, total };
  return Roll.fromData(/** @type {Roll.Data} */ (/** @type {unknown} */ (data)));
}

/** A loose throw, in the user's roll mode. @param {Change} change @param {string} key */
export async function post(change, key) {
  const { dice, summary, number, modifier } = change;
  // Foundry's own card shows the dice and a modifier, which for any other kind of check would be the wrong working.
  const isSum = number !== null && modifier !== null;
  // A result with no number, such as a failure that has no quality, does no damage.
  await rollOf(dice, number ?? 0).toMessage({
    speaker: ChatMessage.getSpeaker(),
    flavor: escaped(isSum ? `${titleOf(change)}. ${summary}` : titleOf(change)),
    flags: { dicetower: { roll: key } },
    ...(!isSum && { content: `<p>${escaped(summary)}</p>` }),
  });
}

/** @param {Change} change @param {string} key */
export async function strikeOut(change, key) {
  const content = `<p><s>${escaped(change.summary)}</s> (${change.status})</p>`;
  await messageFor(key)?.update({ flavor: escaped(titleOf(change)), content, rolls: [] });
}

/** Foundry cannot take a face back, so people are told.
 * @param {Change} change */
export async function ownUp(change) {
  const faces = change.faces.join(", ");
  const what = change.status === "standing" ? `now reads ${faces}` : `was ${faces}, and has been ${change.status}`;
  const text = `${change.check.replace(/^.* # Foundry: /, "")} ${what}. Foundry has already used it, so change that roll by hand.`;
  const hearers = game.users?.filter((user) => user.isGM || user.isSelf) ?? [];
  warn(text);
  await ChatMessage.create({ content: `<p>${escaped(text)}</p>`, whisper: hearers.map((user) => user.id) });
}
