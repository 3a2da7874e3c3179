from pyopt.cli.process import opt_main

opt_main()
