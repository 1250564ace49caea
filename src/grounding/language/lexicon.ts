// Word lists, stored as strings so that nothing is parsed at import.

/** Words without factual content. */
export const FUNCTION_WORDS: string = `of in on at to for from by with as into onto about
is are was were be been being am do does did done have has had having will would shall can could
it its itself this that these those he him his himself she her hers herself they them their theirs
themselves we us our ours you your yours yourself i me my myself there here who whom whose what
where how why or so than then also too very just such some any each other another both either own
per via upon through throughout across among between around along regarding including
additionally furthermore moreover therefore thus hence overall finally indeed well etc eg ie
oh yeah yes ok okay please mr mrs ms dr s`;

/** Function words that also start a new clause, and so end a negation. */
export const CLAUSE_WORDS: string =
  `and but however although though while whereas because since which when yet instead despite`;

export const NEGATORS: string = `not no never none neither nor without cannot nobody nothing non
nowhere except excluding hardly unable lack lacks lacked lacking dont doesnt didnt isnt arent cant
не нет ни без nicht kein keine keinen nie ohne pas jamais sans aucun nao nunca sem niet geen
değil لا لم لن ليس नहीं`;

/** Words that consist of a negating prefix of two or three letters and a base word. */
export const PREFIXED_NEGATIONS: string = `inaccurate inactive inadequate inappropriate incapable
incompatible incomplete inconsistent inconvenient incorrect indirect ineffective inefficient
ineligible inexpensive inexperienced informal infrequent insecure insensitive insignificant
insufficient invalid invisible inaccessible inedible insoluble inflexible impossible improper
impractical impatient imperfect immature illegal illogical irregular irrelevant irresponsible
irreversible disagree disagreed disagrees disallowed disapprove disapproved dishonest dislike
disliked dislikes dissatisfied disqualified discontinued`;

/** Each group is a word and its irregular forms. */
export const IRREGULAR_FORMS: string = `buy bought,sell sold,pay paid,say said,make made,
take took taken,give gave given,go went gone goes,come came,become became,begin began begun,
break broke broken,bring brought,build built,catch caught,choose chose chosen,draw drew drawn,
drive drove driven,eat ate eaten,fall fell fallen,feel felt,fight fought,fly flew flown,
get got gotten,grow grew grown,hold held,keep kept,know knew known,lead led,leave left,lose lost,
mean meant,meet met,rise rose risen,run ran,see saw seen,seek sought,send sent,shoot shot,
show shown,sing sang sung,speak spoke spoken,spend spent,stand stood,steal stole stolen,
strike struck,teach taught,tell told,think thought,throw threw thrown,wear wore worn,win won,
write wrote written,find found,hear heard,forbid forbade forbidden,die died dying death dead,
child children,man men,woman women,person people,foot feet,tooth teeth,life lives,wife wives,
use used using uses,age aged,born birth,color colour,center centre,favorite favourite,
defense defence,license licence,labor labour,behavior behaviour,program programme,theater theatre`;

/** Verbs and nouns whose two arguments are interchangeable. */
export const SYMMETRIC_WORDS: string = `marry meet merge equal resemble border join date partner
play face fight match versus vs near next similar same like call name know relate connect link
associate combine collaborate compare differ different friend sibling cousin plus mean`;

/** Words that express uncertainty. */
export const HEDGES: string =
  `may might possibly perhaps probably likely allegedly reportedly if unless whether expect plan propose rumor`;

/** Words of negative sentiment, which can invert a statement if the source lacks them. */
export const ADVERSE_WORDS: string = `abandon adverse bad ban barely basic block break cancel
collapse complex complicated concern conflict confuse costly criticize damage danger decline decrease
defect degrade delay deny destroy difficult diminish disappoint discourage dismiss disrupt doubt
downside drawback drop error exaggerate exclude expensive fail fake fall false fault few flaw fraud
hamper harm hidden hide hinder hurt ignore impair impede inferior lose limited low lower mediocre
minimal minor mislead miss mistake narrow negative neglect obsolete obstruct oppose ordinary outdated
overlook poor prevent problem prohibit reduce refuse reject restrict risk slow struggle subpar
suboptimal suffer undermine underperform useless vague waste weak weaken worse worsen worst wrong`;

/** Universal and exclusive quantifiers and superlatives, which need explicit support. */
export const ABSOLUTES: string =
  `only all every always solely exclusively entirely completely must most best largest highest guarantee`;

/** Words with which an answer addresses its reader or links a value to its subject. */
export const CONVERSATIONAL_WORDS: string = `get need take come go bring make put give let want like
see look find keep use cost pay charge price receive ask tell expect should must may able sure simply
still now currently already right away back out up time anything something someone everything way
unfortunately sorry note remember within long apply run set worth choose plan option turn switch
maximum minimum whenever fine once soon good thing`;

/** Words that state that something is allowed or provided. A negation of them is a prohibition. */
export const PERMISSIVE_WORDS: string =
  `allow permit accept welcome include available possible offer provide cover eligible enable approve`;

/** Words that state a prohibition or an absence without a negator. */
export const PROHIBITIVE_WORDS: string = `prohibit forbid ban exclude reject refuse deny disable`;

/** Words whose antonym describes the same event from the other side, or at its other end. */
export const CONVERSE_WORDS: string =
  `send receive buy purchase sell lend borrow arrive leave depart
open close start end begin hour day daily week month year annual pay back new recent keep`;

/** Words that name the kind of a value before a colon. */
export const LABEL_WORDS: string = `deadline duration period time timing timeframe date price cost
fee amount limit status detail condition requirement eligibility policy availability location
contact important tip reminder update good news short quick answer result`;
