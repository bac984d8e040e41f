title: Rotterdam breast cancer models in the GBSG trial
outcome:
  kind: time_to_event
  name: recurrence or death
  column: event
  positive: 1
  time: years
  unit: years
  horizon: 5
columns: {patient: patient}
ids: cohort
labels:
  age: age (years)
  size: tumour size (mm)
  grade: tumour grade
  nodes: positive lymph nodes
  pgr: progesterone receptors (fmol/l)
  er: oestrogen receptors (fmol/l)
  hormones: hormonal treatment

models:
  - name: basic
    kind: probability
    threshold: 0.5
    equation:
      link: cox
      baseline_survival: {5: 0.8038056}
      categories: &categories
        size: ["0-20", "20-50", over 50]
        grade: [1, 2, 3]
      terms:
        - {column: size, category: "20-50", coefficient: 0.3418423}
        - {column: size, category: over 50, coefficient: 0.5735549}
        - {column: grade, category: 3, coefficient: 0.3617101}
        - {column: nodes, cap: 19, coefficient: 0.3039651}
        - {column: nodes, cap: 19, knots: [0, 1, 9], coefficient: -0.8111669}
    intended_use: &use
      population: Patients with primary breast cancer, at the time of surgery
  - name: with PGR
    kind: probability
    threshold: 0.5
    equation:
      link: cox
      baseline_survival: {5: 0.7604949}
      categories: *categories
      terms:
        - {column: size, category: "20-50", coefficient: 0.3204485}
        - {column: size, category: over 50, coefficient: 0.554186}
        - {column: grade, category: 3, coefficient: 0.3051895}
        - {column: nodes, cap: 19, coefficient: 0.3049933}
        - {column: nodes, cap: 19, knots: [0, 1, 9], coefficient: -0.8198175}
        - {column: pgr, cap: 1360, coefficient: -0.002930417}
        - {column: pgr, cap: 1360, knots: [0, 41, 486], coefficient: 0.01267241}
    intended_use: *use

cohorts:
  - name: Rotterdam
    role: source
    file: rotterdam.csv
    eligibility:
      referral_pathway: Records included in the Rotterdam tumour bank
      period: Surgery from 1978 to 1993
      criteria:
        - description: Primary breast cancer
    reference_standard:
      target_definition: Recurrence or death, whichever comes first
  - name: GBSG
    role: target
    file: gbsg.csv
    adaptation: none
    eligibility:
      referral_pathway: Participants in a trial of the German Breast Cancer Study Group
      period: 1984 to 1989
      criteria:
        - description: Node-positive breast cancer
          rule: {column: nodes, comparison: at_least, value: 1}
        - description: Complete data for the prognostic variables (686 of the trial's 720 patients)
    reference_standard:
      target_definition: Recurrence or death, whichever comes first

features: [age, size, grade, nodes, pgr, er]
subgroups:
  - {column: menopause, axis: case_mix, levels: [pre, post]}
  - {column: hormones, axis: case_mix}

claims:
  - {metric: harrell_c, at_least: 0.60}
  - {metric: observed_expected, at_least: 0.80, at_most: 1.25}
  - {metric: harrell_c, model: with PGR, minus: {model: basic}, at_least: 0}
