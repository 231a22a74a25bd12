/** A queue whose `shift` stays cheap however long it is, which an array's does not. */
export class Fifo<T> {
	#front: T[] = []; // reversed
	#back: T[] = [];

	get length(): number {
		return this.#front.length + this.#back.length;
	}

	push(item: T): void {
		this.#back.push(item);
	}

	peek(): T | undefined {
		if (this.#front.length === 0) [this.#front, this.#back] = [this.#back.reverse(), this.#front];
		return this.#front.at(-1);
	}

	shift(): T | undefined {
		this.peek();
		return this.#front.pop();
	}
}
