// Prints each thread's messages as JSON Lines, from docs/consuming.md and schemas/ alone: node consume.mjs KCAT_CONF|HOST:PORT
import { existsSync, readFileSync } from "node:fs";
import avro from "avsc";
import { decompress } from "fzstd";
import kafka from "kafkajs";

kafka.CompressionCodecs[kafka.CompressionTypes.ZSTD] = () => ({ decompress: (bytes) => Buffer.from(decompress(bytes)) });

const schema = (name) => JSON.parse(readFileSync(new URL(`../../schemas/${name}.avsc`, import.meta.url)));
const [Message, ThreadHead, Page, Chunk] = ["Message", "ThreadHead", "Page", "Chunk"].map((name) =>
  avro.Type.forSchema(schema(name), { wrapUnions: "auto" }),
);
const decode = (type, value) => type.fromBuffer(value.subarray(10));
/** The record in a union, which avsc wraps under its name where the union has several. */
const branch = (union) => Object.entries(union).map(([name, value]) => ({ ...value, is: name.split(".").pop() }))[0];

const topics = { "turnlog.history": new Map(), "turnlog.content": new Map() };
const [history, content] = Object.values(topics);
const pending = new Set();
class NotYet extends Error {}

function blob(threadId, { sha256, size }) {
  const chunks = Array.from({ length: Math.ceil(size / 524288) }, (_, n) => content.get(`${threadId}/${sha256}/${n}`));
  if (chunks.includes(undefined)) throw new NotYet();
  return Buffer.concat(chunks.map((chunk) => decode(Chunk, chunk).bytes));
}

function partsOf({ threadId, body }) {
  let parts = body.parts;
  for (let page = body; page.previous; parts = [...page.parts, ...parts]) page = decode(Page, blob(threadId, page.previous));
  return parts.map(branch);
}

function load(threadId, union) {
  const payload = branch(union);
  return payload.text ?? blob(threadId, payload).toString();
}

function textOf(message) {
  if (message.text !== null) return message.text;
  const texts = partsOf(message).filter((part) => part.is === "Text");
  return texts.map((part) => load(message.threadId, part.text)).join("\n\n");
}

/** The output of each call that the model made itself, or null while it has none. */
function outputsOf(message) {
  const calls = [];
  for (const part of partsOf(message)) {
    const outputs = part.output ? [load(message.threadId, part.output)] : [];
    if (part.is === "Tool" && part.parentCallId === null) calls.push({ callId: part.callId, outputs });
    if (part.is === "Result") {
      const named = calls.filter((call) => call.callId === part.callId);
      (named.findLast((call) => call.outputs.length === 0) ?? named.at(-1)).outputs.push(...outputs);
    }
  }
  return calls.map((call) => (call.outputs.length === 0 ? null : call.outputs.join("\n")));
}

function print(threadId) {
  const section = (message) => ["NATIVE", "SNAPSHOT", "LIVE"].indexOf(message.source);
  const messages = [...history].filter(([key]) => key.startsWith(`${threadId}/`)).map(([, value]) => decode(Message, value));
  messages.sort((a, b) => section(a) - section(b) || a.position - b.position);
  const { status } = decode(ThreadHead, history.get(threadId));
  console.log(JSON.stringify({ threadId, status, texts: messages.map(textOf), outputs: messages.flatMap(outputsOf) }));
}

const target = process.argv[2];
const lines = existsSync(target) ? readFileSync(target, "utf8") : `bootstrap.servers=${target}`;
const setting = (name) => lines.split(/\r?\n/).find((line) => line.startsWith(`${name}=`))?.slice(name.length + 1);
const client = new kafka.Kafka({
  brokers: setting("bootstrap.servers").split(","),
  ssl: /SSL/i.test(setting("security.protocol") ?? ""),
  sasl: setting("sasl.mechanism") && {
    mechanism: setting("sasl.mechanism").toLowerCase(),
    username: setting("sasl.username"),
    password: setting("sasl.password"),
  },
  logLevel: kafka.logLevel.ERROR,
});
const consumer = client.consumer({ groupId: `example-${process.pid}`, readUncommitted: false, maxWaitTimeInMs: 200 });
await consumer.subscribe({ topics: Object.keys(topics), fromBeginning: true });
await consumer.run({
  autoCommit: false,
  eachMessage: async ({ topic, message: { key, value } }) => {
    const [threadId, id] = key.toString().split("/");
    if (value === null) topics[topic].delete(key.toString());
    else topics[topic].set(key.toString(), value);
    // A change is whole at its head, once the content that it refers to has arrived.
    if (topic === "turnlog.history") pending[id === undefined && value !== null ? "add" : "delete"](threadId);
    try {
      if (pending.has(threadId)) print(threadId);
      pending.delete(threadId);
    } catch (error) {
      if (!(error instanceof NotYet)) throw error;
    }
  },
});
