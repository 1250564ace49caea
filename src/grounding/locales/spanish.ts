import type { Locale } from "./types.ts";

export const SPANISH: Locale = {
  markers: "el los las y es son sus hay puede pueden hasta tiene tienen cuesta usted están",
  grammar:
    `the=el la los las lo,a=un una unos unas,is=es son esta estan era fue fueron ser estar sera seran sido hay queda quedan,
has=ha han he hemos tiene tienen tienes tenemos tener tendra tendras dispone,can=puede pueden puedes podemos podra podras podran,must=debe deben debes debera tiene_que tienes_que tienen_que hay_que,
you=usted ustedes te le les,we=nos nosotros me yo,it=se ella ellos,your=su sus tu tus mi nuestro nuestra nuestros nuestras,this=este estos estas ese esa eso esto que cual donde aqui,
also=tambien ya muy ademas aun todavia por_favor lamentablemente entonces asi,in=en dentro_de en_un_plazo_de,to=a al,for=para por durante,of=de del,from=desde,with=con,as=como,between=entre,on=sobre,
each=cada cualquier,and=y e,or=o u,but=pero sino aunque sin_embargo,while=mientras,because=porque ya_que,if=si cuando siempre_que,
not=no nada tampoco,no=ningun ninguna ninguno,nor=ni,never=nunca jamas,without=sin,except=excepto salvo,
over=mas_de por_encima_de superior_a superiores_a mayores_de,under=menos_de por_debajo_de inferior_a inferiores_a menores_de,at least=al_menos como_minimo a_partir_de un_minimo_de,up to=hasta como_maximo un_maximo_de,
about=aproximadamente alrededor_de cerca_de,before=antes antes_de antelacion,after=despues despues_de tras,only=solo solamente unicamente,all=todo toda todos todas,always=siempre,more=mas,less=menos,
weekdays=entre_semana,weekends=fin_de_semana fines_de_semana,half an hour=media_hora,90 minutes=hora_y_media una_hora_y_media,six months=medio_ano,and a half=y_media y_medio,
per year=al_ano por_ano anual anuales,per month=al_mes por_mes mensual mensuales,per week=a_la_semana por_semana semanal,per day=al_dia por_dia diario diarios diaria,
percent=por_ciento,pm=de_la_tarde de_la_noche,am=de_la_manana,require=hace_falta,free=sin_coste sin_costo sin_cargo,day=dia_habil dias_habiles dia_laborable dias_laborables,one=uno primer primero primera,million=millon millones,month=mes meses`,
  glossary:
    `minute=minuto,hour=hora,day=dia dias,week=semana,year=ano anos,night=noche,grams=gramo,kg=kilo kilogramo,cents=centimo,dollars=dolar dolares,degrees=grado,
free=gratis gratuito gratuitamente,cost=cuesta costar coste costo,price=precio tarifa,fee=comision cuota recargo,amount=importe monto asciende,pay=pagar pago abonar,charge=cobrar cargo,
refund=reembolso reembolsar reintegro,return=devolucion devolver devuelto,cancel=cancelar cancelacion anular anulacion,deliver=entrega entregar,ship=envio enviar mandar,order=pedido pedir pide,parcel=paquete,item=articulo producto,
receive=recibir recepcion obtener,arrive=llegar llegada,come=venir viene acudir,take=tardar durar duracion tomar llevar,make=hacer hecho realizar,bring=traer,depart=salir salida,
include=incluir incluye incluido,exclude=excluido excluye,allow=permitir admitir,prohibit=prohibido,possible=posible,available=disponible,require=requiere requerir necesario necesitar obligatorio,optional=opcional,
accept=aceptar,approve=aprobado,reject=rechazado denegado,cover=cubrir cubierto cobertura,insurance=poliza,warranty=garantia,contract=contrato,account=cuenta,card=tarjeta,invoice=factura,money=dinero,
customer=cliente huesped,child=nino hijo,adult=adulto,employee=empleado,room=habitacion,booking=reserva,appointment=cita,deadline=plazo,limit=limite,time=tiempo vez veces,date=fecha,weight=peso,size=tamano,
open=abierto abrir,close=cerrado cierra,start=empieza comienza inicio,end=termina finaliza,increase=subir subio aumentar,decrease=bajar disminuir cayo reducir,higher=mayor,lower=menor,cheaper=barato,
new=nuevo,same=mismo,different=distinto diferente,immediate=inmediato instante,automatic=automatico,report=comunicar avisar informar,request=solicitar solicitud,change=cambiar cambio modificar,
use=usar utilizar,buy=comprar,offer=ofrecer,keep=conservar guardar permanecer,delete=borrar eliminar,phone=telefono llamar,store=tienda,app=aplicacion,note=recuerde recordar,want=quiere desea,extra=adicional,discount=descuento,state=estado,see=ver vera,give=dar daremos`,
  numbers:
    `0=cero,2=dos segundo segunda,3=tres tercer tercero tercera,4=cuatro,5=cinco,6=seis,7=siete,8=ocho,9=nueve,10=diez,11=once,12=doce,13=trece,14=catorce,15=quince,16=dieciseis,17=diecisiete,18=dieciocho,19=diecinueve,
20=veinte,21=veintiuno veintiun,22=veintidos,23=veintitres,24=veinticuatro,25=veinticinco,26=veintiseis,27=veintisiete,28=veintiocho,29=veintinueve,30=treinta,40=cuarenta,50=cincuenta,60=sesenta,70=setenta,80=ochenta,90=noventa,
100=cien ciento,200=doscientos,300=trescientos,400=cuatrocientos,500=quinientos,600=seiscientos,700=setecientos,800=ochocientos,900=novecientos,1000=mil`,
  numberConjunction: "y",
  months:
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
  weekdays: "lunes martes miercoles jueves viernes sabado domingo",
  suffix:
    /(?<=...)(?:[ai]cion(?:es)?|[aei]r(?:se|l[aeo]s?|emos|a[ns]?)?|[ai]d[ao]s?|[aei]mos|ando|iendo|aron|[ae]n|[aeo]s?)$/,
  capitalizesNouns: false,
  joinsCompounds: false,
  courtesies:
    "si|no|claro(?: que si)?|por supuesto|hola|buenos dias|(?:muchas )?gracias(?: por [^,.!]{1,40})?|de nada|lo (?:siento|sentimos|lamento|lamentamos)|con (?:mucho )?gusto|no (?:te preocupes|se preocupe)|buenas? (?:pregunta|noticias?)|espero que (?:esto )?(?:te |le )?(?:ayude|sirva)",
  abstentions:
    "(?:lamentablemente,? )?(?:no (?:lo )?se(?=[.,!]|$| si )|ni idea|no (?:tengo|hay|encuentro|encontre|he encontrado|dispongo de) (?:\\w+ )?informacion|no (?:pude|he podido|puedo) (?:encontrar|responder)|(?:los documentos|las fuentes|el (?:documento|contexto|texto)) no (?:contiene|menciona|indica|dice|especifica|incluye)n?)",
  contrasts: "pero|aunque|sin embargo",
};
