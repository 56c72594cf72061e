// Makes a realm fit to share: all built-ins are frozen, and the global object holds none of them,
// so that it can simply be emptied. Returns the object that holds them now, its prototype.
"use strict";
(classPrototypes) => {
  const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
  const global = globalThis;
  const reached = new Set();
  const reach = (value) => Object(value) === value && value !== global && reached.add(value);
  classPrototypes.forEach(reach);

  // These setters write to the engine, where freezing does not reach.
  for (const key of ["stackTraceLimit", "prepareStackTrace"]) {
    defineProperty(Error, key, { value: Error[key] });
  }

  // An object cannot be assigned a property that it inherits frozen, which would break
  // `counts["constructor"] = 1` and `error.name = "Late"`. An inherited setter allows it.
  const errors = ownKeys(global).filter((key) => typeof key === "string" && key.endsWith("Error"));
  for (const name of ["Object", "Array", "Function", "Date", "Map", "Set", "Promise", ...errors]) {
    const { prototype } = global[name];
    for (const key of Object.getOwnPropertyNames(prototype)) {
      const { value, writable, configurable } = getOwnPropertyDescriptor(prototype, key);
      if (!writable || !configurable) continue;
      defineProperty(prototype, key, {
        get: () => value,
        set(value) {
          if (Object(this) !== this) return;
          defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
        },
      });
      reach(value);
    }
  }

  const builtIns = {};
  for (const key of ownKeys(global)) {
    const property = getOwnPropertyDescriptor(global, key);
    if (property.configurable) defineProperty(builtIns, key, property);
  }
  Object.setPrototypeOf(global, builtIns);
  for (const key of ownKeys(builtIns)) deleteProperty(global, key);

  reach(builtIns);
  // A set visits what is added to it on the way.
  for (const object of reached) {
    Object.freeze(object);
    reached.add(getPrototypeOf(object) ?? object);
    for (const key of ownKeys(object)) {
      // These are most of all properties, and of a function they are only a number and a text.
      if (typeof object === "function" && (key === "length" || key === "name")) continue;
      const { value, get, set } = getOwnPropertyDescriptor(object, key);
      reach(value ?? get);
      if (set) reach(set);
    }
  }
  return builtIns;
};
