# The studies of the main job. A path starts from the working directory; a bare name is a bundled
# study. To run others: snakemake --cores 2 --config studies='[my/study.yaml]'
studies:
  - lexical_decision
  - reading
  - purchases
  - portal_gaze
  - charity_choice
  - card_sampling
  - word_memory
