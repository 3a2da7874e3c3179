"""The value of each rule in mlir.lark: a function of the same name, called with the rule's parts."""
