import { newDeviceId } from "@skirmish/sdk";

/** More tabs than anyone plays in. Beyond them a tab's player is not kept. */
const maxSlots = 16;
/** How long a reloaded tab waits for its former self to let go. */
const handoverMs = 1500;

/**
 * Returns a device id that lasts through reloads and visits, and that no other open tab has, so that two tabs are two players.
 * Browsers have locks only on HTTPS and localhost. Elsewhere the id lasts as long as the tab.
 */
export async function tabDeviceId(): Promise<string> {
	try {
		const slot = navigator.locks && (await claimSlot());
		return slot ? kept(localStorage, slot) : kept(sessionStorage, "skirmish.device");
	} catch {
		return newDeviceId(); // the browser is set to refuse storage
	}
}

async function claimSlot(): Promise<string | undefined> {
	const former = sessionStorage.getItem("skirmish.slot");
	if (former && (await hold(former, { signal: AbortSignal.timeout(handoverMs) }))) return former;
	for (let i = 0; i < maxSlots; i++) {
		const slot = `skirmish.device.${i}`;
		if (!(await hold(slot, { ifAvailable: true }))) continue;
		sessionStorage.setItem("skirmish.slot", slot);
		return slot;
	}
	return undefined;
}

/** Takes a lock until the page goes. */
function hold(name: string, options: LockOptions): Promise<boolean> {
	return new Promise((resolve) => {
		const granted = (lock: Lock | null): unknown => {
			resolve(lock !== null);
			return lock && new Promise(() => {});
		};
		navigator.locks.request(name, options, granted).catch(() => resolve(false));
	});
}

function kept(storage: Storage, key: string): string {
	const id = storage.getItem(key) ?? newDeviceId();
	storage.setItem(key, id);
	return id;
}
