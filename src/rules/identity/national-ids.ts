import {
  createLabelGap,
  createRuleFactory,
  regex,
  VALUE_END,
  WORD_START,
} from "../rule-factory.ts";
import type { PatternRule } from "../types.ts";
import {
  computeRemainder,
  computeWeightedSum,
  DIGIT,
  DIGIT_SEPARATOR,
  DIGITS_END,
  isTestNumber,
  normalizeAlphanumeric,
  passesLuhn,
} from "./digits.ts";

/**
 * An id that needs no label if it matches `template` and passes `isValid`. In a template, `#` is a
 * digit, `@` a letter, `-` a dash, and `_` an optional space, dash, dot or slash.
 */
type NationalIdFormat = [name: string, form: string, check?: (id: string) => boolean];

function getNationalIdFormats(): NationalIdFormat[] {
  return [
    ["US SSN", "#{3}-##-#{4}", (id) => !/^(000|666|9..[0-4]|...00)|0000$/.test(id)],
    [
      "UK NINO",
      "@@ ?## ?## ?## ?[A-D]", // Without spaces, most that are all hexadecimal are hashes.
      (id) => !/^(.?[DFIQUV]|.O|BG|GB|KN|NK|NT|TN|ZZ|[BC][A-E])/.test(id),
    ],
    [
      "Brazil CPF",
      "#{3}\\.#{3}\\.#{3}-##",
      (id) =>
        [9, 10].every((n) =>
          computeWeightedSum(id, n, (index) => n + 1 - index) * 10 % 11 % 10 ===
            +id[n]
        ),
    ],
    ["Mexico CURP", "@{4}##[01]#[0-3]#[HM]@{5}\\w#"],
    ["Spain DNI", "[\\dXYZ]#{7}-?@", (id) => {
      const digits = id.slice(0, 8).replace(/\D/, (letter) => `${"XYZ".indexOf(letter)}`);
      return "TRWAGMYFPDXBNJZSQVHLCKE"[computeRemainder(digits, 23)] ===
        id[8];
    }],
    [
      "France NIR",
      "[12] ## ## ## ### ### ##",
      (id) => 97 - computeRemainder(id.slice(0, 13), 97) === +id.slice(13),
    ],
    ["Italy fiscal code", "@{6}##[A-T][0-7]#@###@"],
    ["Sweden personal number", "(19|20)?##[01]#[0-3]#-#{4}", (id) => passesLuhn(id.slice(-10))],
    ["China resident id", "#{6}(19|20)##[01]#[0-3]#{4}[\\dXx]", (id) =>
      "10X98765432"[
        computeWeightedSum(id, 17, (index) => 2 ** (17 - index)) % 11
      ] === id[17]],
    [
      "Korea RRN",
      "##[01]#[0-3]#-[1-8]#{6}",
      (id) =>
        (11 - computeWeightedSum(id, 12, (index) => index % 8 + 2) % 11) %
            10 === +id[12],
    ],
  ];
}

/** Creates the rules for government-issued identification numbers. */
export function createNationalIdRules(): PatternRule[] {
  const createRule = createRuleFactory("identity", "high"),
    isHarmlessInCode = isTestNumber,
    caseInsensitive = regex("i");
  const templateSymbols: Record<string, string> = {
    "#": DIGIT,
    "@": "[A-Z]",
    "_": `[./${DIGIT_SEPARATOR.slice(1)}?`,
    "-": "[\\u2010-\\u2015-]",
  };
  const expandTemplate = (template: string) =>
    template.replace(/\[.*?\]|[#@_-]/g, (character) => templateSymbols[character] ?? character);
  // A labelled number matches regardless of its check digits, as a mistyped id is still sensitive.
  const createLabelledRule = (name: string, label: RegExp, template: string, maxWordCount = 5) =>
    createRule(name, caseInsensitive`${WORD_START}(${expandTemplate(template)})${VALUE_END}`, {
      isHarmlessInCode,
      validate: (id) => /\d/.test(normalizeAlphanumeric(id)),
      after: caseInsensitive`${WORD_START}${label}(s|n[a-z]*|id|value)?${
        createLabelGap(maxWordCount)
      }`,
    });
  return [
    ...getNationalIdFormats().map(([name, template, isValid = Boolean]) => {
      const source = expandTemplate(template), wholeId = regex()`^${source}(.Q~)?$`;
      // If a dash or dot and digits follow, the match is part of a longer number.
      const pattern = regex()`(?<![A-Za-z\d.-])${source}([.-]\d+${DIGITS_END}|${VALUE_END})`;
      const validate = (id: string) => wholeId.test(id) && isValid(normalizeAlphanumeric(id));
      return createRule(name, pattern, { validate, isHarmlessInCode });
    }),
    createLabelledRule("US SSN", /ssn|ss#|itin|social.?security/, "#{3}_##_#{4}"),
    createLabelledRule(
      "Passport number",
      /passport[ _]?(n[ou][a-z]*|[#:]|is)|reisepass|passnummer|pasaporte|passeport/,
      "@@?@?#{6,8}|#{9}|##@@#{5}|[CFGHJK][\\dC-Z]{8}",
      2,
    ),
    // The other countries share one rule. With one rule each, the DFA would need a state for every
    // order of their labels.
    createLabelledRule(
      "National id",
      regex()`(national|tax|citizen|resident|emirates).?id[a-z]*|(national|social).?insurance
    |(personal )?identity.?(card|n[ou])[a-z]*|sin( ?[:=#"]| is| n[ou][a-z]*)|canadian sin
    |ni(no|[efr][ :"]| number)|n[hs]s|cpf|curp|dni|insee|rut|c[ée]dula|seguridad social|s[ée]curit[ée] sociale|sécu|num[ée]ro fiscal|ahv|codice.?fiscale
    |steuer.?(id|n)[a-z]*|idnr|(personal)?ausweis[a-z]*|carte d['’]identité|(identifikations|(renten|sozial)versicherungs|burgerservice|person|fødsels)nummer|bsn|pesel
    |hetu|henkilötunnus|kimlik|aadhaa?r|pan[ :_"]|rrn|nric|tfn|tax.?file
    |आधार|身份证|マイナンバー|個人番号|주민등록번호`,
      "##_#{6}_@_###|#(_#){8,17}X?|(##|@_#)_#{3}_#{3}_@|#{3}_#{3}_##|@@_##_##_##_@|@{4,6}#\\w{4,13}" +
        "|[C-Z]#[\\dC-Z]{7,8}|#_##_##_2@_#{3}_#{3}(_##)?|#{6}[-+A]###\\w",
    ),
  ];
}
