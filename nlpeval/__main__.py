from nlpeval.cli import main

main()
