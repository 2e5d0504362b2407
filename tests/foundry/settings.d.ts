// The module's own settings and flags, as Foundry's types ask for them to be declared.
export {};

declare global {
  interface SettingConfig {
    "dicetower.address": string;
    "dicetower.code": string;
    "dicetower.chat": boolean;
    "dicetower.pairing": string;
  }
  interface FlagConfig {
    ChatMessage: { dicetower: { roll?: string } };
  }
}
