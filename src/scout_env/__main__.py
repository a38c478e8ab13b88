from scout_env.cli import main

main()
