# This file marks the project's folder. Flows anywhere below it can call each other.
vars:
  freePostageFrom: 50
