a flow has stages or levels:
  refused: a Broadway flow has `stages`

an actor has a type:
  stages: {S: {actors: {A: {in: {}}}}}
  refused: "`parent` is missing"

a link names a port:
  stages: {S: {actors: {A: {parent: Count}, B: {parent: Const, in: {value: {link: A}}}}}}
  refused: a link is written `Actor/port`

and an actor that is there:
  stages: {S: {actors: {Total: {parent: Count}, B: {parent: Const, in: {value: {link: Totl/value}}}}}}
  refused: did you mean `Total`?

and that runs before its target:
  stages: {S: {actors: {B: {parent: Const, in: {value: {link: A/value}}}, A: {parent: Count}}}}
  refused: "`B` takes a link from `A`, which does not run before it"

in the older syntax too:
  levels: [{stages: [{name: S, actors: [{name: A, actorType: {parentType: Const}}]}]}]
  connections: [{leftPort: {actor: A, name: value}, rightPort: {actor: A, name: value}}]
  refused: which does not run before it

the first level has one stage:
  stages: {A: {split: "-"}, B: {}}
  refused: the first level has only one stage

stages have names of their own:
  levels: [{stages: [{name: S}]}, {stages: [{name: S}]}]
  refused: two stages are named `S`

a parent is on the level before:
  stages: {A: {}, B: {}, C: {dependsOn: A}}
  refused: the level before this one has no stage named `A`

every stage but the last has a child:
  stages: {A: {}, B: {split: "-"}, C: {}, D: {dependsOn: B}}
  refused: no stage of the next level depends on `C`

a stage has one condition:
  stages: {S: {actors: {A: {parent: Const, condition: value}, B: {parent: Const, condition: value}}}}
  refused: at most one condition

and one handler:
  stages: {S: {actors: {A: {parent: Const, error: value}, B: {parent: Const, error: value}}}}
  refused: at most one error handler
