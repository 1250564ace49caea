import {
  createLabelGap,
  createRuleFactory,
  regex,
  VALUE_END,
  WORD_END,
  WORD_START,
} from "../rule-factory.ts";
import type { PatternRule } from "../types.ts";

/** Creates the rules for bank, health and licence numbers, which only a label identifies. */
export function createLabelledIdRules(): PatternRule[] {
  const number = "[ _-]?(n[oru][a-z]*|#)";
  const id = /([A-Z]{1,5}[ -]|[A-Za-z]{1,5})?\d[A-Za-z\d]*([ ./]\d[A-Z\d]*|-[A-Z\d]+)*/;
  const isId = (value: string) =>
    /^(?=.{7})(\D*\d){4}/.test(value) &&
    !/^((19|20)\d\d-\d\d(-?\d\d)?|\d\d?[./]\d\d?[./]\d{4}|\d+\.\d\d|[\d .]+[ .]000)$/.test(
      value,
    );
  // The value follows a weak label directly, and a strong label within five words.
  const createRule = (name: string, strongLabel: RegExp, weakLabel: RegExp) =>
    createRuleFactory("identity", "high")(name, regex()`${WORD_START}${id}${WORD_END}`, {
      after: regex("i")`${WORD_START}(${strongLabel}(${number})?${
        createLabelGap(5)
      }|${weakLabel}( is| ist| est?)?[\s:="*]+)`,
      validate: isId,
      // These are the ordinary arguments of a banking or booking tool.
      isHarmlessInCode: () => true,
    });
  return [
    createRule(
      "Bank account",
      regex()`(account|acct|a/c|routing|konto)${number}|sort[ _]?code|bsb|blz|bankleitzahl|clabe|rib(?![a-z])|n[uú]m[eé]ro de (cuenta|compte)`,
      /account|acct\.?|a\/c|routing|konto|cuenta|compte/,
    ),
    createRule(
      "Health id",
      regex()`(patient|member|mitglieds|subscriber|insurance|policy|health( card)?)(ship|en)?(${number}|[ _]?id)|medica(re|id|l record)|mrn|ohip
    |(kranken)?versicher[a-z]+nummer|afilia[a-zó]+|p[oó]liza|mutuelle|historia clínica|tarjeta sanitaria|assurance maladie|adhérente?|carte vitale`,
      /patiente?|paciente|member/,
    ),
    createRule(
      "Licence number",
      regex()`driv[a-z'’]+[ _]?licen[cs]e|führerschein|(licencia|permiso?|carn[eé]t?) de condu[a-z]+`,
      regex()`(licen[cs]e|dl)(${number}\.?)?|permis|licencia`,
    ),
    createRuleFactory("identity", "high")("Card security code", regex()`\d{3,4}${VALUE_END}`, {
      after: regex(
        "i",
      )`${WORD_START}(cv[cv]2?|security[ _]?code|prüfnummer|cryptogramme|c[oó]digo de seguridad)
    (( [a-z]+){0,4} (ist?|est?))?[\s:="*]+`,
      isHarmlessInCode: () => true,
    }),
  ];
}
