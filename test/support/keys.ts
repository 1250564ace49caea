// Generates key-shaped values at run time, so that none is committed. The templates specify each
// format in full, and share no code with the rules' patterns.
import type { Random } from "./random.ts";

const DIGITS = "0123456789";
const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const ALPHABETS: Record<string, string> = {
  a: UPPER + LOWER + DIGITS,
  b: `${UPPER}${LOWER}${DIGITS}+/`,
  c: `${UPPER}234567`,
  d: DIGITS,
  h: `${DIGITS}abcdef`,
  l: LOWER + DIGITS,
  t: UPPER + LOWER,
  u: `${UPPER}${LOWER}${DIGITS}-_`,
  U: UPPER + DIGITS,
};
const UUID = "{h8}-{h4}-{h4}-{h4}-{h12}";

/** By rule id. `{a36}` stands for 36 characters of the alphabet `a`. */
const TEMPLATES = {
  "anthropic-key": "sk-ant-api03-{u93}AA",
  "openrouter-key": "sk-or-v1-{h64}",
  "langfuse-key": `sk-lf-${UUID}`,
  "openai-key": "sk-proj-{u74}T3BlbkFJ{u73}A",
  "openai-legacy-key": "sk-{a20}T3BlbkFJ{a20}",
  "deepseek-key": "sk-{h32}",
  "hugging-face-token": "hf_{t34}",
  "groq-key": "gsk_{a52}",
  "xai-key": "xai-{a80}",
  "perplexity-key": "pplx-{a48}",
  "replicate-token": "r8_{a37}",
  "cerebras-key": "csk-{l48}",
  "fireworks-key": "fw_{a24}",
  "together-key": "tgp_v1_{u43}",
  "nvidia-key": "nvapi-{u64}",
  "bedrock-key": "ABSKQmVkcm9ja0FQSUtleS{b109}=",
  "langsmith-key": "lsv2_pt_{h32}_{h10}",
  "llamacloud-key": "llx-{a48}",
  "pinecone-key": "pcsk_{a6}_{a63}",
  "jina-key": "jina_{h32}{u28}",
  "tavily-key": "tvly-dev-{a32}",
  "firecrawl-key": "fc-{h32}",
  "elevenlabs-key": "sk_{h48}",
  "runpod-key": "rpa_{U40}{l6}",
  "weights-and-biases-key": "wandb_v1_{a27}_{a49}",
  "e2b-key": "e2b_{h40}",
  "cursor-key": "key_{h64}",
  "infracost-key": "ico-{a32}",
  "zapier-webhook": "hooks.zapier.com/hooks/catch/{d8}/{l7}",
  "apify-token": "apify_api_{a36}",
  "aws-access-key": "AKIA{c16}",
  "aws-session-token": "IQoJb3JpZ2luX2Vj{b400}",
  "aws-appsync-key": "da2-{l26}",
  "amazon-mws-token": `amzn.mws.${UUID}`,
  "amazon-oauth-secret": "amzn1.oa2-cs.v1.{h64}",
  "google-api-key": "AIzaSy{u33}",
  "google-oauth-secret": "GOCSPX-{u28}",
  "google-access-token": "ya29.a0{u160}",
  "google-refresh-token": "1//0{u99}",
  "firebase-server-key": "AAAA{u7}:APA91b{u134}",
  "alibaba-access-key": "LTAI5t{a18}",
  "tencent-secret-id": "AKID{a32}",
  "yandex-cloud-key": "AQVN{u36}",
  "digitalocean-token": "dop_v1_{h64}",
  "cloudflare-token": "cfut_{a40}{h8}",
  "cloudflare-origin-key": "v1.0-{h24}-{h146}",
  "heroku-token": "HRKU-AA{u58}",
  "vercel-token": "vcp_{a56}",
  "vercel-blob-token": "vercel_blob_rw_{a16}_{a30}",
  "netlify-token": "nfp_{a36}",
  "fly-token": "fm2_{b200}",
  "render-key": "rnd_{a28}",
  "deno-deploy-token": "ddp_{a36}",
  "tailscale-key": "tskey-auth-{a12}CNTRL-{a32}",
  "openshift-token": "sha256~{u43}",
  "docker-token": "dckr_pat_{u27}",
  "docker-swarm-token": "SWMTKN-1-{l50}-{l25}",
  "pulumi-token": "pul-{h40}",
  "terraform-token": "atlasv1.{a67}",
  "github-token": "ghp_{a36}",
  "github-fine-grained-token": "github_pat_{a22}_{a59}",
  "gitlab-token": "glpat-{u20}",
  "gitlab-deploy-token": "gldt-{u20}",
  "gitlab-runner-token": "glrt-{u43}.01.{l9}",
  "gitlab-job-token": "glcbt-{a2}_{u20}",
  "gitlab-trigger-token": "glptt-{h40}",
  "gitlab-oauth-secret": "gloas-{h64}",
  "gitlab-agent-token": "glagent-{u50}",
  "gitlab-service-token": "glsoat-{u20}",
  "atlassian-token": "ATATT3xFfGF0{u171}={U8}",
  "bitbucket-app-password": "ATBB{a32}",
  "bitbucket-access-token": "BBDC-{b44}",
  "sourcegraph-token": "sgp_{h16}_{h40}",
  "npm-token": "npm_{a36}",
  "pypi-token": "pypi-AgEIcHlwaS5vcmc{u150}",
  "rubygems-key": "rubygems_{h48}",
  "nuget-key": "oy2{l43}",
  "packagist-token": "packagist_ort_{h68}",
  "minimax-key": "sk-api-{u119}",
  "gemini-key": "AQ.Ab8RN6{u44}",
  "github-app-token": "ghs_{d7}_eyJhbGciOi{a26}.eyJ{u300}.{u86}",
  "elastic-cloud-key": "essu_{a98}==",
  "clojars-token": "CLOJARS_{h60}",
  "artifactory-key": "AKCp{a69}",
  "artifactory-token": "cmVmdGtuOjAx{a52}",
  "circleci-token": "CCIPAT_{a22}_{h40}",
  "buildkite-token": "bkua_{h40}",
  "octopus-key": "API-{U30}",
  "harness-token": "pat.{a22}.{h24}.{a20}",
  "sonarqube-token": "squ_{h40}",
  "prefect-key": "pnu_{a36}",
  "postman-key": "PMAK-{h24}-{h34}",
  "readme-key": "rdme_{l70}",
  "vault-token": "hvs.{u95}",
  "doppler-token": "dp.st.dev.{a43}",
  "1password-service-token": "ops_eyJ{a300}",
  "1password-secret-key": "A3-{U6}-{U6}-{U5}-{U5}-{U5}-{U5}",
  "age-secret-key": "AGE-SECRET-KEY-1{U58}",
  "encoded-private-key": "LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0t{a200}",
  "databricks-token": "dapi{h32}",
  "supabase-token": "sbp_{h40}",
  "supabase-secret-key": "sb_secret_{u22}_{u8}",
  "planetscale-token": "pscale_tkn_{u43}",
  "planetscale-password": "pscale_pw_{u43}",
  "neon-key": "napi_{l64}",
  "neon-password": "npg_{a12}",
  "aiven-password": "AVNS_{u19}",
  "astra-token": "AstraCS:{t24}:{h64}",
  "mongodb-atlas-secret": "mdb_sa_sk_{u40}",
  "cockroachdb-key": "CCDB1_{a22}_{a40}",
  "airtable-token": "pat{a14}.{h64}",
  "sentry-user-token": "sntryu_{h64}",
  "sentry-organization-token": "sntrys_eyJ{b120}_{b43}",
  "grafana-service-token": "glsa_{a32}_{h8}",
  "grafana-cloud-token": "glc_eyJ{b120}=",
  "grafana-key": "eyJrIjoi{a90}==",
  "new-relic-user-key": "NRAK-{U27}",
  "new-relic-ingest-key": "NRII-{u32}",
  "dynatrace-token": "dt0c01.{c24}.{c64}",
  "axiom-token": `xaat-${UUID}`,
  "posthog-key": "phx_{a47}",
  "launchdarkly-token": `api-${UUID}`,
  "stripe-key": "sk_live_{a99}",
  "stripe-webhook-secret": "whsec_{a32}",
  "square-token": "sq0atp-{u22}",
  "square-access-token": "EAAA{u60}",
  "square-secret": "sq0csp-{u43}",
  "braintree-token": "access_token$production${l16}${h32}",
  "plaid-token": `access-production-${UUID}`,
  "paddle-key": "pdl_live_apikey_{l26}_{a22}_{a3}",
  "polar-token": "polar_oat_{a43}",
  "flutterwave-key": "FLWSECK-{h32}-X",
  "shopify-token": "shpat_{h32}",
  "shopify-secret": "shpss_{h32}",
  "woocommerce-secret": "cs_{h40}",
  "shippo-token": "shippo_live_{h40}",
  "easypost-key": "EZAK{a54}",
  "duffel-token": "duffel_live_{u43}",
  "slack-token": "xoxb-{d12}-{d13}-{a24}",
  "slack-app-token": "xapp-1-A{U10}-{d13}-{h64}",
  "slack-session-token": "xoxc-{d12}-{d13}-{d13}-{h64}",
  "slack-webhook": "hooks.slack.com/services/T{U10}/B{U10}/{a24}",
  "discord-webhook": "discord.com/api/webhooks/{d19}/{u68}",
  "discord-bot-token": "MTE{a23}.G{u5}.{u38}",
  "telegram-bot-token": "{d10}:AA{u33}",
  "teams-webhook": `webhook.office.com/webhookb2/${UUID}@${UUID}/IncomingWebhook/{h32}/${UUID}`,
  "twilio-key": "SK{h32}",
  "sendgrid-key": "SG.{u22}.{u43}",
  "mailgun-key": "key-{h32}",
  "brevo-key": "xkeysib-{h64}-{a16}",
  "resend-key": "re_{a8}_{a24}",
  "mailersend-token": "mlsn.{h64}",
  "meta-token": "EAAG{a180}",
  "x-bearer-token": "AAAAAAAAAAAAAAAAAAAAAM{a4}EAAAAA{a30}%3D{a50}",
  "notion-token": "ntn_{d11}{a35}",
  "linear-key": "lin_api_{a40}",
  "figma-token": "figd_{u40}",
  "hubspot-token": `pat-na1-${UUID}`,
  "salesforce-token": "00D{a12}!AQ{a94}",
  "dropbox-token": "sl.B{u136}",
  "typeform-token": "tfp_{a44}_{a14}",
  "contentful-token": "CFPAT-{u43}",
  "adobe-secret": "p8e-{u32}",
  "frame-io-token": "fio-u-{u64}",
  "mapbox-secret-token": "sk.eyJ1Ijoi{a60}.{u22}",
  "adafruit-key": "aio_{a28}",
  "mailchimp-key": "{h32}-us{d2}",
  "azure-client-secret": "8Q~{u33}{a1}",
  "jwt": "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOi{a60}.{u43}",
};

/** The id of a rule that {@link generateKey} has a value for. */
export type KeyId = keyof typeof TEMPLATES | "private-key";

/** Every rule that blocks a key of a known shape. */
export const KEY_IDS: KeyId[] = [...Object.keys(TEMPLATES) as KeyId[], "private-key"];

/** The most common keys, each of which is matched from its first character to its last. */
export const COMMON_KEY_IDS: KeyId[] = [
  "openai-key",
  "anthropic-key",
  "google-api-key",
  "aws-access-key",
  "github-token",
  "gitlab-token",
  "slack-token",
  "stripe-key",
  "npm-token",
  "hugging-face-token",
  "jwt",
  "private-key",
];

/** Fills in a template such as `ghp_{a36}`. */
export function fillTemplate(template: string, random: Random): string {
  return template.replace(
    /\{([a-zU])(\d+)\}/g,
    (_, alphabet, length) => random.nextString(ALPHABETS[alphabet], Number(length)),
  );
}

/** Generates a well-formed key that the rule `id` must match. */
export function generateKey(id: KeyId, random: Random): string {
  return id === "private-key" ? generatePrivateKey(random) : fillTemplate(TEMPLATES[id], random);
}

/** A PEM block of random bytes. */
export function generatePrivateKey(random: Random, title = "RSA PRIVATE KEY", lines = 6): string {
  const body = fillTemplate(`MIIE{b60}\n${"{b64}\n".repeat(lines - 1)}{b10}==`, random);
  return `-----BEGIN ${title}-----\n${body}\n-----END ${title}-----`;
}

/** The digits of a card that starts with `prefix` and satisfies Luhn. */
export function generateCardNumber(random: Random, prefix = "4", length = 16): string {
  const body = prefix + random.nextString(DIGITS, length - prefix.length - 1);
  const sum = [...body].reverse()
    .reduce(
      (total, digit, index) => total + Number(index % 2 ? digit : "0246813579"[Number(digit)]),
      0,
    );
  return body + (10 - sum % 10) % 10;
}

/** The contexts in which a key occurs. None has a label that a rule could match instead. */
export const KEY_CONTEXTS: Record<string, (value: string) => string> = {
  prose: (value) => `I found ${value} in the old notes.`,
  code: (value) => `\`\`\`js\nconst client = connect(\`${value}\`);\n\`\`\``,
  json: (value) => JSON.stringify({ name: "deploy", data: value }),
  table: (value) => `| Name | Data |\n| --- | --- |\n| deploy | ${value} |\n`,
};
