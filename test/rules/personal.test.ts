import { scanText } from "@weir/guard";
import { expect, test } from "vitest";
import { ALL_RULES, expectRedacted, expectUnchanged } from "./assertions.ts";

const options = { ...ALL_RULES, actions: { personal: "redact" } } as const;

test.each([
  "Hello, my name is «Odile Marsh» and I need help.",
  "my name is «odile marsh» and i need help",
  "My name is «Ana de la Cruz». I moved.",
  "My name's «J. R. O'Neil-Smith» I think",
  "Mein Name ist «Jürgen von Bülow» und ich",
  "Ich heiße «Ayşe Yılmaz».",
  "Me llamo «José Núñez» y vivo aquí",
  "Je m’appelle «Éloïse d'Arcy», merci",
  '{"first_name": "«Odile»", "lastName": "«Marsh»"}',
  "- **Name:** «Odile Marsh»\nNom : «Marsh»",
])("a stated name: %s", (marked) => expectRedacted(marked, "stated-name", options));

test.each([
  "DOB: «04/12/1987»",
  "My date of birth is «March 3rd, 1990».",
  "born on the «3rd of March 1990» in Leeds",
  '{"birthDate": "«1990-03-03»"}',
  "Geburtsdatum: «03.03.1990», geb. am «3. März 1990»",
  "Nací el «3 de marzo de 1990»; fecha de nacimiento:\n«03-03-1990»",
  "née le «1er août 1990», date de naissance : «01/08/1990»",
])("a date of birth: %s", (marked) => expectRedacted(marked, "date-of-birth", options));

test.each([
  "my name is not on the list",
  "first_name: string",
  "The file name: Report",
  "born in 1990",
  "Due on 04/12/1987",
])("%s is unchanged", (text) => expectUnchanged(text, options));

test("personal data is only reported by default", () => {
  expect(scanText("my name is Odile Marsh", ALL_RULES)).toMatchObject({
    text: "my name is Odile Marsh",
    findings: [{ category: "personal", action: "report", start: 11, end: 22 }],
  });
});
