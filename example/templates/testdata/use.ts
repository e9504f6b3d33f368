// tsc fails on a @ts-expect-error with no error below it, so this shows that the
// types refuse what they should as well.
import type { Order, Tools } from "./desk";
import type { EchoCollectionsInput, EchoScalarsInput, EchoUnionsInput } from "./shapes";

type Input<Name extends keyof Tools> = Tools[Name]["input"];

export const refund: Input<"issue_refund"> = { order_id: "ord_1", amount_cents: 5, idempotency_key: "a" };
export const search: Input<"search_customer_records"> = { query: "sample" };
export const payment: EchoUnionsInput = { payment: { kind: "cash" }, ids: [1], level: 2 };
export const nested: EchoCollectionsInput = { row: ["a", true], tree: { name: "a", children: [{ name: "b" }] } };
export const nobody: EchoScalarsInput = { owner: null };

// @ts-expect-error A write needs a key.
export const keyless: Input<"issue_refund"> = { order_id: "ord_1", amount_cents: 5 };
// @ts-expect-error No such status.
export const status: Order["status"] = "lost";
// @ts-expect-error This tool does not declare it.
export const code: Tools["list_orders"]["error"] = "LEGAL_HOLD";
// @ts-expect-error A card needs its digits.
export const card: EchoUnionsInput = { payment: { kind: "card" } };
// @ts-expect-error A point has two numbers.
export const point: EchoCollectionsInput = { point: [1] };
