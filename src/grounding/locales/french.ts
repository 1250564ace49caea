import type { Locale } from "./types.ts";

export const FRENCH: Locale = {
  markers:
    "les est sont et des du vous nous pour une dans pas au aux sur votre vos être avec peut doit à",
  grammar:
    `the=le la les l ne n,a=un une,is=est sont etait ete etre sera seront etes s_eleve s_elevent s_applique,
has=ont avez avons ai avoir aura aurez,can=peut peuvent pouvez pouvons pourra pourrez,must=doit doivent devez devra devrez faut,
you=vous tu te,we=nous je j me on,it=il elle ils elles se s y lui,your=votre vos notre nos son sa ses leur leurs ton ta tes,this=ce cet cette ces c cela ca que qu qui dont,
also=aussi egalement deja encore tres bien malheureusement alors donc,in=en dans sous dans_un_delai_de,to=a au aux vers,for=pour pendant,of=de d du des,from=depuis,with=avec,per=par,at=chez,on=sur,as=comme,between=entre,
each=chaque,and=et puis,or=ou,but=mais cependant toutefois,while=tandis_que,because=car parce_que,if=si quand lorsque en_cas_de,
not=pas rien non,no=aucun aucune,nor=ni,never=jamais,without=sans,except=sauf hors,
over=plus_de plus_d au_dela_de superieur_a superieure_a,under=moins_de moins_d en_dessous_de inferieur_a inferieure_a,at least=au_moins a_partir_de au_minimum,up to=jusqu_a au_maximum au_plus dans_la_limite_de,until=jusqu_au,
about=environ pres_de,before=avant a_l_avance,after=apres ensuite,only=seulement uniquement seul seule,all=tout toute tous toutes,always=toujours,more=plus,less=moins,
weekdays=en_semaine,weekends=week_end week_ends,half an hour=une_demi_heure,and a half=et_demi et_demie,per year=par_an annuel annuelle,per month=par_mois mensuel mensuelle,per week=hebdomadaire,per day=quotidien,
percent=pour_cent,free=sans_frais,cover=pris_en_charge prise_en_charge,can=avez_droit a_droit aurez_droit,day=jour_ouvre jours_ouvres jours_ouvrables,year=an ans,month=mois,one=premier premiere 1er,yes=oui,million=million millions,billion=milliard milliards`,
  glossary:
    `minute=minute,hour=heure,day=jour journee,week=semaine,year=annee,night=nuit,grams=gramme,kg=kilo,cents=centime,degrees=degre,
free=gratuit gratuitement offert,cost=couter cout,price=prix tarif,fee=frais supplement commission,amount=montant somme,pay=payer paie paiement regler verser versement,charge=facturer,
refund=rembourser remboursement,return=retour retourner rendre rendu renvoyer,cancel=annuler annulation resilier resiliation,deliver=livrer livraison,ship=expedier expedition,send=envoyer envoi,order=commande,parcel=colis,item=article produit,
receive=recevoir recevrez recu reception obtenir,arrive=arriver,come=venir,take=durer prendre prend,make=faire fait effectuer,depart=partir depart,
include=inclus incluse inclut compris comprise comprend,exclude=exclu,allow=autorise permis admis,prohibit=interdit,possible=possible,available=disponible,require=requis necessaire obligatoire besoin exiger,optional=facultatif,
accept=accepter,approve=approuve accorde,reject=refuse rejete,cover=couvrir couvert couvre,insurance=assurance,warranty=garantie,contract=contrat,account=compte,card=carte,money=argent,
customer=client,child=enfant,adult=adulte,employee=salarie,room=chambre,booking=reserver reservation,deadline=delai,limit=plafond limite,time=temps fois,weight=poids pese,size=taille,
open=ouvert ouvrir ouvre,close=ferme,start=commencer debut,end=terminer fin,increase=augmenter hausse,decrease=baisser diminuer reduire,higher=superieur,lower=inferieur,
new=nouveau nouvelle,same=meme,different=autre,immediate=immediat immediatement,automatic=automatique automatiquement,report=signaler declarer informer,request=demande,change=changer modifier echanger echangeable,
use=utiliser,buy=acheter achat,offer=proposer,keep=conserver garder rester,delete=supprimer effacer,phone=telephone appeler,store=magasin boutique,note=noter pensez attention,want=voulez souhaitez,extra=supplementaire,discount=reduction remise,state=statut etat`,
  numbers:
    `0=zero,2=deux deuxieme,3=trois troisieme,4=quatre,5=cinq,6=six,7=sept,8=huit,9=neuf,10=dix,11=onze,12=douze,13=treize,14=quatorze,15=quinze,16=seize,
20=vingt,21=vingt_et_un,30=trente,31=trente_et_un,40=quarante,50=cinquante,60=soixante,80=quatre_vingt quatre_vingts,100=cent cents,1000=mille`,
  numberConjunction: "et",
  months: "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
  weekdays: "lundi mardi mercredi jeudi vendredi samedi dimanche",
  suffix: /(?<=...)(?:ements?|ations?|er(?:a|ez|ons|ont)?|ent|ez|ons|ait|e{1,2}s?|[sx])$/,
  capitalizesNouns: false,
  joinsCompounds: false,
  courtesies:
    "oui|non|bien sur|bonjour|merci(?: beaucoup| (?:de|pour) [^,.!]{1,40})?|de rien|avec plaisir|(?:je suis |nous sommes )?desolee?s?|pas de (?:souci|probleme)|bonne (?:question|nouvelle|journee)|j'espere que cela vous aide(?:ra)?",
  abstentions:
    "(?:malheureusement,? )?(?:je ne (?:le )?sais pas|aucune idee|je n'ai (?:pas|aucune) (?:pu trouver|trouve|d'information|information|cette information)|je ne (?:peux pas repondre|trouve pas)|(?:les (?:documents|sources)|le (?:document|contexte|texte)) (?:ne |n')(?:contien|mentionn|precis|indiqu|di)\\w+ (?:pas|aucune|rien))",
  contrasts: "mais|cependant|toutefois",
};
