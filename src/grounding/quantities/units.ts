/** What a number measures. */
export interface Unit {
  /** Only units of the same dimension are comparable. Each currency is a dimension. */
  readonly dimension: string;
  /** The size of the unit in the dimension's smallest whole unit. */
  readonly factor: number;
}

/** Currency codes that may precede an amount. */
export const CURRENCY_CODES = "usd eur gbp jpy cny inr chf cad aud rs";

/** A dimension on each line, then each unit's factor and spellings. */
const UNITS =
  `time,0.001 ms millisecond,1 sec second 秒,60 min minute 分钟,3600 h hr hour 小时 時間,86400 day 天 日間,604800 wk week,1209600 fortnight,2629800 mo month,31557600 yr year,315576000 decade
length,0.001 mm millimeter millimetre,0.01 cm centimeter centimetre,1 m meter metre,1000 km kilometer kilometre,0.0254 inch inches,0.3048 ft foot feet,0.9144 yd yard,1609.344 mi mile
mass,0.000001 mcg μg microgram,0.001 mg milligram,1 g gram,1000 kg kilo kilogram,28.3495 oz ounce,453.592 lb,1000000 tonne ton
volume,0.001 ml milliliter millilitre,1 l liter litre,3.78541 gal gallon,0.236588 cup,0.0147868 tbsp tablespoon,0.00492892 tsp teaspoon
data,1 byte,1000 kb kilobyte,1000000 mb megabyte,1000000000 gb gigabyte,1000000000000 tb terabyte
speed,1 km/h kph kmh,1.609344 mph
power,1 watt,1000 kw kilowatt,1000000 mw megawatt
bitrate,1000 kbps,1000000 mbps,1000000000 gbps
frequency,1 hz hertz,1000 khz,1000000 mhz,1000000000 ghz
energy,1 wh,1000 kwh,1000000 mwh,1000000000 gwh
percent,1 % percent pct percentage
celsius,1 °c celsius
fahrenheit,1 °f fahrenheit
$,1 $ usd dollar buck,0.01 cent ¢
$cad,1 cad
$aud,1 aud
$eur,1 € eur euro евро
$gbp,1 £ gbp
$yen,1 ¥ jpy cny yen yuan 円 元
$inr,1 ₹ inr rs rupee
$rub,1 ₽ rub ruble
$chf,1 chf franc
pound,1 pound`;

let units: Map<string, Unit> | undefined;

/** Finds the unit for the lower-case word or symbol `name`. */
export function findUnit(name: string): Unit | undefined {
  if (!units) {
    units = new Map();
    for (const line of UNITS.split("\n")) {
      const [dimension, ...groups] = line.split(",");
      for (const group of groups) {
        const [factor, ...names] = group.split(" ");
        const unit = { dimension, factor: Number(factor) };
        for (const name of names) {
          units.set(name, unit).set(name.length > 1 ? name + "s" : name, unit);
        }
      }
    }
  }
  return units.get(name);
}

/** Resolves "pound" to currency or mass according to the dimension of `other`. */
export function resolveUnit(unit: Unit, other: Unit): Unit {
  if (unit.dimension !== "pound" || other.dimension === "pound") return unit;
  return findUnit(other.dimension === "mass" ? "lb" : "£")!;
}
