from pyopt.cli.opt import main

main()
