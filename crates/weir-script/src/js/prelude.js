// Fits a new realm to Weir: the run's clock and randomness, UTC, `send` and logging.
// Returns the helpers that the Rust side calls.
"use strict";
({ now, random, send, log, load }) => {
  // Taken now, since a script may have a variable of any of these names.
  const { Array, ArrayBuffer, BigInt, Error, Map, Set, Uint8Array, Object, Number, String, Symbol, Math } = globalThis;
  const { construct, defineProperty } = Reflect;
  const install = (target, members) => {
    for (const key of Object.keys(members)) {
      defineProperty(target, key, { value: members[key], writable: true, configurable: true });
    }
  };

  delete globalThis.SharedArrayBuffer;
  delete globalThis.Atomics;
  install(Math, { random: () => random() });
  install(globalThis, {
    send: (message) => send(message),
    print: log,
    console: { log, debug: log, info: log, warn: log, error: log },
  });

  // QuickJS asks the host for its zone, so every local method is replaced by one that does not.
  const HostDate = Date;
  const { prototype: dates, parse: hostParse, UTC } = HostDate;
  const { getTime, toISOString, toUTCString } = dates;
  for (const field of ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
    dates["get" + field] = dates["getUTC" + field];
    dates["set" + field] = dates["setUTC" + field];
  }
  const written = (write) =>
    function () {
      if (Number.isNaN(getTime.call(this))) return "Invalid Date";
      const [weekday, day, month, year, time] = toUTCString.call(this).split(/,? /);
      const hour = this.getUTCHours();
      const twoDigits = (number) => String(number).padStart(2, "0");
      return write({
        date: `${weekday} ${month} ${day} ${year}`,
        time: `${time} GMT+0000`,
        localDate: `${twoDigits(this.getUTCMonth() + 1)}/${day}/${year}`,
        localTime: `${twoDigits(hour % 12 || 12)}${time.slice(2)} ${hour < 12 ? "AM" : "PM"}`,
      });
    };

  const parse = (value) => {
    const text = `${value}`;
    const iso = /^(?:\d{4}|[+-]\d{6})(?:-\d\d){0,2}(T[\d:.,]+)?(Z|[+-]\d\d:?\d\d)?$/.exec(text);
    // In the other formats the last zone counts, so one in front is a default.
    if (!iso) return hostParse("UTC " + text);
    return hostParse(iso[1] && !iso[2] ? text + "Z" : text);
  };
  const instant = (value) => {
    if (Object(value) === value && !(value instanceof HostDate)) {
      value = value[Symbol.toPrimitive]?.("default") ?? dates[Symbol.toPrimitive].call(value, "number");
    }
    return typeof value === "string" ? parse(value) : value;
  };
  const UtcDate = function Date(...parts) {
    if (!new.target) return new HostDate(now()).toString();
    const time = parts.length === 0 ? now() : parts.length === 1 ? instant(parts[0]) : UTC(...parts);
    return construct(HostDate, [time], new.target);
  };
  defineProperty(UtcDate, "prototype", { value: dates, writable: false });
  install(UtcDate, { now: () => now(), parse, UTC });
  install(globalThis, { Date: UtcDate });
  install(dates, {
    constructor: UtcDate,
    getDay: dates.getUTCDay,
    getTimezoneOffset() {
      return Number.isNaN(getTime.call(this)) ? NaN : 0;
    },
    getYear() {
      return this.getUTCFullYear() - 1900;
    },
    setYear(year) {
      return this.setUTCFullYear(year >= 0 && year < 100 ? Math.trunc(year) + 1900 : year);
    },
    toString: written(({ date, time }) => `${date} ${time}`),
    toDateString: written(({ date }) => date),
    toTimeString: written(({ time }) => time),
    toLocaleString: written(({ localDate, localTime }) => `${localDate}, ${localTime}`),
    toLocaleDateString: written(({ localDate }) => localDate),
    toLocaleTimeString: written(({ localTime }) => localTime),
  });

  const kindOf = (value) => Object.prototype.toString.call(value).slice("[object ".length, -1);
  const isName = (key) => ["string", "number", "bigint"].includes(typeof key);

  return {
    bigInt: BigInt,

    // A member that becomes an ordinary one when it is first read or set.
    defer(object, key, index) {
      let value;
      let isKnown = false;
      const set = (given) => {
        [value, isKnown] = [given, true];
        defineProperty(object, key, { value, writable: true });
      };
      const get = () => (isKnown || set(load(index)), value);
      defineProperty(object, key, { get, set, enumerable: true, configurable: true });
    },

    // The plain `data` that an object stands for, or a description of what is `refused`.
    simplify(value) {
      if (typeof value === "function") return { refused: "a function" };
      if (value instanceof HostDate) {
        return Number.isNaN(getTime.call(value)) ? { refused: "an invalid date" } : { data: toISOString.call(value) };
      }
      if (typeof value.toJSON === "function") return { data: value.toJSON() };
      if (value instanceof Error) return { data: { name: value.name, message: value.message, ...value } };
      if (value instanceof ArrayBuffer) return { data: new Uint8Array(value) };
      if (value instanceof Map) {
        const object = value.keys().every(isName) && Object.fromEntries(value);
        return { data: object && Object.keys(object).length === value.size ? object : [...value] };
      }
      const kind = kindOf(value);
      if (kind === "DataView") return { data: new Uint8Array(value.buffer, value.byteOffset, value.byteLength) };
      if (value instanceof Set || Array.isArray(value) || ArrayBuffer.isView(value) || kind === "Arguments") {
        return { data: Array.from(value) };
      }
      if (["Number", "String", "Boolean", "BigInt"].includes(kind)) return { data: value.valueOf() };
      if (kind === "RegExp") return { data: String(value) };
      if (kind === "Object") return { data: { ...value } };
      return { refused: kind === "Promise" ? "a promise inside a value" : `an object of the kind ${kind}` };
    },
  };
};
