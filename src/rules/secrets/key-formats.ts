/**
 * A key is a prefix, at least `length` characters of `alphabet`, and an optional suffix. The rule
 * id is derived from `name`. If a vendor documents no length, `length` is below the observed one.
 */
export type KeyFormat = readonly [
  name: string,
  prefix: string,
  alphabet: string,
  length: number,
  suffix: string,
];

/** Bodies of character classes, by their abbreviation in the table. */
const ALPHABETS: Record<string, string> = {
  "": "A-Za-z\\d", // Alphanumeric, the default
  A: "A-Z\\d", // Alphanumeric in upper case
  h: "a-fA-F\\d", // Hexadecimal
  i: "a-fA-F\\d\\-", // UUID
  w: "\\w",
  u: "\\w\\-", // Base64 for URLs
  b: "A-Za-z\\d+/=", // Base64
  B: "\\w+/=\\-", // Either form of base64
};

/**
 * Returns the key formats that have a distinctive prefix. Each line of a table has a prefix, a body
 * and a name. The body is a length, then a key of `ALPHABETS` or the body of a character class, then
 * optionally `|` and a suffix. The prefix and the suffix are regular expressions.
 *
 * A prefix must start a word unless it has its own lookbehind: the most common may follow anything,
 * and those that can occur in base64 may not follow `+` or `/`. The first matching format is
 * reported, so narrower ones come first. A Discord bot token starts with a decimal id in base64.
 */
export function getKeyFormats(): KeyFormat[] {
  const routing = "\\.([a-z\\d]{2}\\.)?[a-z\\d]{9}";
  // deno-fmt-ignore
  return [
    ...parseTable(" key", String.raw`
(?<!\0)sk-ant- 32u Anthropic
sk-or-v1- 64 OpenRouter
sk-lf- 36i Langfuse
(?<!\0)sk-(proj|svcacct|admin|None|service)- 20u OpenAI
sk-api- 64u MiniMax
sk- 32h DeepSeek
sk- 20 OpenAI legacy
AQ\.Ab8RN6 40u Gemini
gsk_ 48 Groq
xai- 64 xAI
pplx- 48 Perplexity
csk- 48 Cerebras
fw_ 22 Fireworks
tgp_v1_ 43u Together
nvapi- 40u NVIDIA
(?<![A-Za-z\d+/])(ABSK|bedrock-api-key-) 60b Bedrock
lsv2_(pt|sk)_|ls__ 32w LangSmith
llx- 44 LlamaCloud
pcsk_ 48w Pinecone
jina_ 60u Jina
tvly-(dev-|prod-)? 32 Tavily
(?<![\w-])fc- 32h Firecrawl
sk_ 48h ElevenLabs
rpa_ 40 RunPod
wandb_v1_ 64w Weights and Biases
e2b_ 40h E2B
key_|crsr_ 64h Cursor
A[KS]IA|ABIA|ACCA 16A AWS access
da2- 26a-z\d AWS AppSync
AIza 35u Google API
AAAA[\w-]{7}:APA91b 64u Firebase server
(?<![A-Za-z\d+/])LTAI 17 Alibaba access
(?<![A-Za-z\d+/])AQVN 35u Yandex Cloud
v1\.0-[a-f\d]{24}- 64h Cloudflare origin
rnd_ 28 Render
tskey-[a-z]{3,7}- 24u Tailscale
ico- 32 Infracost
rubygems_ 48h RubyGems
oy2 43a-z\d NuGet
(?<![A-Za-z\d+/])AKCp 68 Artifactory
API- 26A Octopus
pn[ub]_ 36 Prefect
PMAK- 59i Postman
rdme_ 70 ReadMe
A3-[A-Z\d]{6}- 29A-Z\d\- 1Password secret
AGE-SECRET-KEY-1 58A age secret
LS0tLS1CRUdJTiB(QUklW|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI) 64b Encoded private
sb_secret_ 22u Supabase secret
napi_ 60 Neon
CCDB1_ 40w CockroachDB
essu_ 60B Elastic Cloud
eyJrIjoi 64b Grafana
NRAK- 27 New Relic user
NRI[IQ]- 32u New Relic ingest
ph[xs]_ 40u PostHog
(?<!\0)[sr]k_(live|test|prod|org)_ 20 Stripe
pdl_(live|sdbx)_apikey_ 48w Paddle
FLWSECK(_TEST)?- 32u Flutterwave
EZ[AT]K 54 EasyPost
SK 32h Twilio
SG\.[\w-]+\. 39u SendGrid
(?<![\w-])key- 32a-z\d Mailgun
x(key|smtp)sib- 64u Brevo
re_[A-Za-z\d]{8}_ 24 Resend
lin_(api|oauth)_ 40 Linear
aio_ 28 Adafruit`),
    ...parseTable(" token", String.raw`
hf_|api_org_ 34 Hugging Face
r8_ 37u Replicate
apify_api_ 34 Apify
IQoJb3JpZ2luX2Vj|F[wQ]oGZXIvYXdzE 64b AWS session
amzn\.mws\. 36i Amazon MWS
ya29\.([a-z]\.)? 32u Google access
1//0 40u Google refresh
do[opr]_v1_ 64h DigitalOcean
cf(k|ut|at)_ 40 Cloudflare
HRKU- 36u Heroku
vc[piark]_ 24u Vercel
vercel_blob_rw_ 32w Vercel Blob
nf[pcoub]_ 36 Netlify
fo1_|fm[12][ar]?_ 43B Fly
dd[po]_ 36 Deno Deploy
sha256~ 43u OpenShift
dckr_[po]at_ 27u Docker
SWMTKN-1- 40u Docker Swarm
pul- 40h Pulumi
atlasv1\. 40u Terraform
(?<!\0)gh[pousr]_ 36 GitHub
ghs_\d+_[\w-]+\.[\w-]+\. 20u GitHub app
(?<!\0)github_pat_ 40w GitHub fine-grained
(?<!\0)glpat- 20u|${routing} GitLab
gldt- 20u GitLab deploy
glrtr?-|GR1348941 20u|${routing} GitLab runner
glcbt- 20u GitLab job
glptt- 20u GitLab trigger
glagent- 32u GitLab agent
gl(ft|imt|soat|ffct|wt)- 20u GitLab service
AT[AC]TT 40B Atlassian
BBDC- 40b Bitbucket access
sgp_ 40w Sourcegraph
npm_ 36 npm
pypi-AgE 40u PyPI
packagist_(ort|out|acs)_ 64h Packagist
CLOJARS_ 60 Clojars
cmVmdGtuOjAx 48 Artifactory
CCI(PAT|PRJ)_ 40w CircleCI
bk[ua]a_|bk[ac]t_ 40 Buildkite
[ps]at\.[\w-]+\.[a-f\d]{24}\. 20 Harness
sq[apu]_ 40h SonarQube
hv[sbr]\. 24u Vault
dp\.(pt|ct|sa|scim|audit|st(\.[\w-]+)?)\. 40 Doppler
ops_eyJ 64B 1Password service
dapi|dose 32h|-\d Databricks
sbp_(oauth_|v0_)? 40 Supabase
pscale_(tkn|oauth)_ 32u PlanetScale
AstraCS:[A-Za-z]{24}: 64h Astra
pat[A-Za-z\d]{14}\. 64h Airtable
sntry[ua]_ 64h Sentry user
sntrys_ 40B Sentry organization
glsa_ 41w Grafana service
glc_ 32b Grafana Cloud
dt0[cs]\d\d\.[A-Za-z\d]{8,24}\. 64 Dynatrace
xa[ap]t- 36i Axiom
(?<![\w/-])api- 36i LaunchDarkly
sq0atp- 22u Square
(?<![\w+/-])EAAA 60u Square access
access_token\$(production|sandbox)\$[a-z\d]{16}\$ 32h Braintree
access-(production|development|sandbox)- 36i Plaid
polar_[op]?at_ 40 Polar
shp(at|ca|pa)_ 32h Shopify
shippo_(live|test)_ 40h Shippo
duffel_(live|test)_ 43u Duffel
(?<!\0)(xoxe\.)?xox[abeoprs]- 20u Slack
xapp-\d- 32u Slack app
xox[cd]- 40\w%+/=\- Slack session
[MNO][DTjz][AEIMQUYcgk][A-Za-z\d]{20,25}\.[\w-]{6}\. 27u Discord bot
(?<!\d)\d{8,10}:AA 32u Telegram bot
mlsn\. 40 MailerSend
(?<![A-Za-z\d+/])EAA[B-Za-z] 64 Meta
A{21}[A-Za-z\d%]{30,70}%3D 40 X bearer
ntn_|secret_ 43 Notion
fig[dur]_ 40u Figma
pat-(na|eu|ap)\d- 36i HubSpot
00D[A-Za-z\d]{12}! 64\w.\- Salesforce
sl\.(u\.)? 120u Dropbox
tfp_ 40w Typeform
CFPAT- 43u Contentful
fio-u- 64u Frame.io
sk\.eyJ[\w-]+\. 20u Mapbox secret`),
    ...parseTable("", String.raw`
amzn1\.oa2-cs\.v1\. 64h Amazon OAuth secret
GOCSPX- 28u Google OAuth secret
(?<![A-Za-z\d+/])AKID 32 Tencent secret id
gloas- 32u GitLab OAuth secret
(?<![A-Za-z\d+/])ATBB 32 Bitbucket app password
pscale_pw_ 32u PlanetScale password
npg_ 12 Neon password
AVNS_ 19u Aiven password
mdb_sa_sk_ 32u MongoDB Atlas secret
whsec_ 32b Stripe webhook secret
sq0cs[pb]- 43u Square secret
shpss_ 32h Shopify secret
cs_ 40h WooCommerce secret
hooks\.slack\.com/(services|workflows|triggers)/ 40\w/ Slack webhook
discord(app)?\.com/api/webhooks/\d{17,20}/ 40u Discord webhook
(webhook|outlook)\.office(365)?\.com/webhook(b2)?/ 100\w@/\- Teams webhook
hooks\.zapier\.com/hooks/catch/ 12\w/ Zapier webhook
p8e- 32u Adobe secret`),
  ];
}

function parseTable(nameSuffix: string, table: string): KeyFormat[] {
  return Array.from(
    table.matchAll(/(\S+) (\d+)([^ |]*)\|?(\S*) (.+)/g),
    ([, prefix, length, alphabet, suffix, name]) => [
      name + nameSuffix,
      prefix,
      ALPHABETS[alphabet] ?? alphabet,
      Number(length),
      suffix,
    ],
  );
}
