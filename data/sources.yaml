# Data sets that a study file can name as {dataset: NAME, table: TABLE}. Public files are pinned by
# URL and SHA-256, and are downloaded, never committed.
lexical_decision:
  credit: "Wagenmakers, Ratcliff, Gomez & McKoon (2008), Journal of Memory and Language 58, 140-159"
  licence: "CC0"
  files:
    - url: https://raw.githubusercontent.com/university-of-newcastle-research/samplerDoc/c2be135a7e2b7bb20698713d02a831bdafee9303/dataObjects/wagenmakers2008.RData
      sha256: a5e24c82ca7f5c0305a50a425d7b93ba8e18bed0c199a8037e40a95f909dc69c
old_new_recognition:
  credit: "Skagerberg & Wright (2008), Applied Cognitive Psychology 22, 207, from the R package sdtalt"
  licence: "Unlimited"
  files:
    - url: https://raw.githubusercontent.com/cran/sdtalt/5608b88806672c5f00bc65fc12124e9240678d76/data/confcontr.rda
      sha256: 1a45720f0972c16b62056644e5284d85bfe81706295793b2038601e2b2183a17
koen_ratings:
  credit: "Koen, Aly, Wang & Yonelinas (2013), doi:10.1037/a0033671, from the R package MPTinR"
  licence: "GPL >= 2"
  files:
    - url: https://raw.githubusercontent.com/cran/MPTinR/51e244f2ae31e3ee38e1bf4804ebea1e80223d41/data/roc6.rda
      sha256: 302472e82c6a106f66c2688f3c3bcf3966a2c14b54ccb3a0c2303e92ad7ebe74
people_and_items:
  credit: "Pratte, Rouder & Morey, Journal of Experimental Psychology: Learning, Memory, and Cognition, from the R package hbmem"
  licence: "LGPL >= 2"
  files:
    - url: https://raw.githubusercontent.com/cran/hbmem/2055d3032a89b0ed7e13ff2971b343d8b11d0e15/data/prm09.txt.gz
      sha256: 00f932adddc4f370c409c5a57ef5560d44248d54e4ea2e05c1ccf2fc2f561271
reading:
  credit: "Carr, Pescuma, Furlan, Ktori & Crepaldi, Behavior Research Methods, doi:10.3758/s13428-021-01554-0"
  licence: "CC BY 4.0"
  files:
    - url: https://raw.githubusercontent.com/jwcarr/drift/5b4b6c475b5118950514dc01960391ef0d95bd19/data/fixations/sample.json
      sha256: 4e9a034b2731559c42ef117db539978a8815b73f3db6b8d4ba483da14ae34f63
scene_recognition:
  credit: "Wynn et al., as distributed in the R package eyesim"
  licence: "MIT"
  files:
    - url: https://raw.githubusercontent.com/bbuchsbaum/eyesim/1580ec9cee08fb9eb68279bbb769b9eb41564169/data/wynn_test.rda
      sha256: c1a1224521722a9294dc545404d2ca31c5fd37847cccbf5fab9588bd945ea3aa
property_claims:
  credit: "Wisconsin Local Government Property Insurance Fund, in Frees et al., Loss Data Analytics"
  licence: "CC0, also stated as CC BY 4.0"
  files:
    - url: https://raw.githubusercontent.com/OpenActTexts/LDAVer2/9bd887a6dacea28e7787bfcb808ec178f038a182/Data/Insample.csv
      sha256: 436cc782e87b401e34d00c4d5e7cf801c683f7063c5018fc2d067c104e0b1c96
    - url: https://raw.githubusercontent.com/OpenActTexts/LDAVer2/9bd887a6dacea28e7787bfcb808ec178f038a182/Data/CLAIMLEVEL.csv
      sha256: e338a1bd130cb07ffdb2e6a82af8b5eef393cfc703e9a2cf90758c12c5246c95
motor_claims:
  credit: "French motor third-party liability claims, from the R package CASdatasets"
  licence: "GPL >= 2"
  files:
    - url: https://raw.githubusercontent.com/dutangc/CASdatasets/9aa07b9d7f07c6d877674decc95503bf1f0fd8c5/pkg/data/freMTPLfreq.rda
      sha256: a74a62c70927d74e7f936ae800acff43ce124ec14d81e2d3089d231d1de10983
    - url: https://raw.githubusercontent.com/dutangc/CASdatasets/9aa07b9d7f07c6d877674decc95503bf1f0fd8c5/pkg/data/freMTPLsev.rda
      sha256: 3536708379f5b97dc6e05ae78f048b689179da5789f09774b1ddffc20b1c83d9
cdnow:
  credit: "CDNOW purchase records (Fader & Hardie), as distributed in the Python package lifetimes"
  licence: MIT
  bundled: [cdnow/CDNOW_sample.txt]
portal_gaze:
  credit: "Simulated after the portal study in Smithson & Shou (2014), section 1.3"
  simulated: true
charity_choice:
  credit: "Simulated after the charity study in Smithson & Shou (2014), section 2.3"
  simulated: true
card_sampling:
  credit: "Simulated after the card sampling study in Smithson & Shou (2014), section 4.1"
  simulated: true
advertisement_gaze:
  credit: "Simulated after the advertisement study in Smithson & Shou (2014), section 1.1"
  simulated: true
word_memory:
  credit: "A simulated old/new recognition experiment"
  simulated: true
