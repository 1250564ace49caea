/** Each line holds words of like meaning and, after a bar, words of the opposite meaning. */
export const SYNONYM_GROUPS: string = `before prior earlier precede|after later following subsequent
increase rise grow raise boost climb gain surge expand enhance heighten augment elevate amplify up|down decrease fall drop decline reduce lower cut shrink diminish lessen minimize
more greater higher larger bigger exceed|less fewer lower smaller
above over|below under
maximum most highest largest biggest greatest|minimum least lowest smallest fewest
high tall|low
large big huge massive vast giant enormous major|small little tiny minor slight
long lengthy|short brief
longer|shorter
fast quick rapid swift speedy prompt|slow sluggish
faster quicker|slower
early|late
old ancient elderly traditional|new novel modern young recent innovative
older oldest|younger youngest newer newest
good great excellent fantastic amazing wonderful superb outstanding exceptional positive favorable|bad poor terrible awful negative mediocre subpar
better best superior outperform|worse worst inferior underperform
improve enhance upgrade optimize strengthen boost|worsen degrade hinder impair weaken harm hamper undermine
strong robust powerful sturdy|weak fragile
easy simple straightforward effortless|difficult hard complex complicated challenging
cheap affordable|expensive costly pricey overpriced
cheaper|costlier pricier
safe harmless secure|dangerous harmful hazardous risky toxic
true correct accurate right|false wrong
allow permit welcome enable let authorize|forbid prohibit ban prevent block disable bar restrict
accept approve agree endorse grant|reject refuse deny decline oppose
support back favor advocate|oppose
confirm admit acknowledge|deny dispute
include contain comprise feature incorporate encompass|exclude omit
require need necessary mandatory must compulsory essential obligatory|optional voluntary
open|close shut
start begin commence launch initiate|end finish stop conclude cease halt terminate
continue keep remain maintain retain stay|stop cease quit abandon
win victory triumph|lose defeat loss
profit gain earnings|loss
succeed success successful pass|fail failure
buy purchase acquire|sell
import|export
send|receive
lend|borrow
add insert attach install|remove delete eliminate uninstall erase
hire employ recruit|fire dismiss sack
arrive enter join|depart leave exit
create build construct make produce develop generate form establish design|destroy demolish
love like enjoy appreciate prefer|hate
praise commend compliment|criticize condemn complain
happy pleased glad satisfied delighted|sad upset disappointed angry
friendly polite welcoming courteous|rude hostile
delicious tasty flavorful yummy|bland tasteless
guilty convict|innocent acquit
alive survive|die kill
public|private
same identical similar alike|different distinct differ
always|sometimes occasionally
often frequent common usually typically generally regularly|rare occasional
many numerous multiple several various|few
all every entire whole|few partial
wide broad extensive comprehensive|narrow limited
full complete|empty partial
permanent|temporary
manual|automatic
free complimentary|paid
hot warm heat|cold cool
wet|dry
heavy|light
dark|bright
thick|thin
rich wealthy|poor
clean|dirty
loud noisy|quiet
inside indoor internal interior|outside outdoor external exterior patio
north northern|south southern
east eastern|west western
top upper|bottom
up upward|down downward
majority|minority
male man boy|female woman girl
father dad|mother mom
son|daughter
brother|sister
husband|wife
king|queen
senior|junior
domestic local|foreign international global
online|offline
present|absent
near nearby close|far distant remote
optimal ideal|suboptimal
gradual|sudden
regular ordinary standard|special unique
benefit advantage|drawback disadvantage
encourage promote|discourage
attack|defend
ally friend|enemy rival
natural|artificial synthetic
hardware|software
morning|evening afternoon night
summer|winter
first initial|last final
discount rebate|surcharge
existing|new
personalize customize tailor|generic
keep retain preserve|remove discard
consider|ignore disregard overlook neglect
combine merge integrate unify|separate split divide isolate
pre|post
accelerate expedite|delay postpone
flexible adaptable versatile|rigid
stable steady consistent|volatile erratic
explicit|implicit
specific particular|general generic
single sole|multiple
dense|sparse
deep|shallow
static|dynamic
active|passive
optimistic hopeful confident|pessimistic skeptical doubtful
interested eager keen excited enthusiastic|reluctant hesitant indifferent
ease simplify streamline facilitate|complicate
save saving|waste
reward|punish penalize
surplus|deficit shortage
maximize|minimize
overestimate|underestimate
strength|weakness
peace|war
remember recall|forget
tighten|loosen relax
arrest detain imprison jail|release
hour|day daily
day daily|week
day daily|month
week|month
week|year annual
month|year annual
say state tell report mention note announce declare claim explain describe add
show demonstrate reveal indicate display illustrate suggest unveil|hide conceal
offer provide give supply deliver serve present
use utilize employ apply
help assist aid support facilitate|hinder hamper obstruct impede
get obtain receive gain acquire
find discover detect identify
think believe consider feel
ask request inquire
propose suggest recommend advise
discuss talk speak conversation discussion
call contact phone
call name know title dub refer
choose select pick opt
choice option selection alternative
change alter modify adjust shift
cause lead result trigger induce
happen occur
try attempt effort
want wish desire seek
aim goal objective purpose intend
check verify examine inspect test
study research investigate analyze explore
measure quantify assess evaluate gauge
fix repair resolve solve address
protect guard safeguard shield
show air broadcast
ship deliver dispatch send
refund reimburse repay
annual yearly
cancel terminate
luggage baggage bag suitcase
parcel package shipment
holiday vacation leave
expire lapse
extra additional surcharge
sign signature
warranty guarantee
receipt proof
ahead advance
limit cap maximum
unused leftover remaining
buy order purchase
store keep hold retain
transfer move
ticket fare
cost price fee charge pay
company firm business corporation organization enterprise
customer client consumer patron guest buyer
employee worker staff personnel
shop store
restaurant eatery cafe
home house residence
car vehicle automobile
film movie
doctor physician
lawyer attorney
police officer cop authority
child kid
person individual
country nation
area region zone
city town
place location spot site venue
locate situate base headquarter
method approach technique way strategy
problem issue trouble concern
result outcome consequence effect impact
important significant crucial key vital critical essential
main primary chief principal
famous renowned popular notable
type kind sort form category
range variety array assortment
part portion section component
job role position occupation
illness disease condition disorder
drug medicine medication
injure hurt wound
arrest detain custody
accuse allege charge
author writer write
publish release issue
atmosphere ambience ambiance vibe
rate rating star score
review reviewer feedback
reservation reserve booking book
introduce present propose unveil
potential prospective possible
representative agent rep
supplier provider vendor retailer dealer seller
equipment gear device
document documentation paperwork
trip travel journey
lawmaker legislator
highlight emphasize stress underline
decide determine conclude
involve entail include
achieve attain accomplish reach
ensure guarantee assure
manage handle oversee
need require requirement demand
feature capability function functionality
effective efficient
platform system software tool
precise accurate exact
quick prompt immediate instant
believe opinion view
worry concern fear
plan package
kill murder slay
big substantial considerable significant
only solely exclusively
may might possibly potentially perhaps
whole total overall entire
money cash fund
food meal dish cuisine
drink beverage
picture photo image photograph
paper document article
email mail message
plan scheme program
usa america american
uk britain british
california ca
texas tx
florida fl
illinois il
pennsylvania pa
georgia ga
michigan mi
virginia va
washington wa
arizona az
massachusetts ma
tennessee tn
maryland md
minnesota mn
nevada nv
kentucky ky
connecticut ct
vermont vt
governor gov
senator sen
professor prof
avenue ave
boulevard blvd
television tv`;
