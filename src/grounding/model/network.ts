/** A network with one hidden layer. */
export interface Network {
  /** For each hidden unit, a weight for each input and then its bias. */
  readonly hidden: readonly (readonly number[])[];
  /** A weight for each hidden unit, and then the bias. */
  readonly output: readonly number[];
  /** The logit added for each doubling of the answer's claim count, from two to eight. */
  readonly lengthBias: number;
}

/** The log-odds that a claim is supported. */
export function computeLogit({ hidden, output }: Network, inputs: readonly number[]): number {
  let sum = output[hidden.length];
  for (let unit = 0; unit < hidden.length; unit++) {
    const weights = hidden[unit];
    let activation = weights[inputs.length];
    for (let index = 0; index < inputs.length; index++) {
      activation += weights[index] * inputs[index];
    }
    sum += output[unit] * Math.tanh(activation);
  }
  return sum;
}
