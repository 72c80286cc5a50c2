"""Reading source with tree-sitter: what a file defines, what it mentions, and what a mention refers to.

Nothing is run or imported. A name that cannot be followed with certainty is left out, never guessed.
A use is followed through imports, re-exports, a workspace's packages, `self`, base classes, variables and
fields whose type is written or that a constructor made, and the written results of Python and Go functions.
In a file that does not parse, a name counts as removed only when it is nowhere in the text.

These rules are for where no compiler is at hand: in a hook, between a team's clones, and in code that has no
type checker. Go and Rust always have a compiler, so theirs cover only the common breaks that an agent should
hear of as it works: a name that is gone or taken twice, and a call with the wrong arguments. Struct literals,
traits and `async` are the compiler's. Python and JavaScript often have none, and Pact runs none for Java, so
their rules go further. Migrations, keys and routes (`claims`) are seen by no compiler.
"""
