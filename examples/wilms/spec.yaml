# yaml-language-server: $schema=../../schemas/spec.json
# A draft: the data's documentation is silent on most scope statements, so they are left out.
title: Predicting central histology in Wilms tumour
outcome:
  name: unfavourable central histology
  column: central_histology
  positive: unfavourable
columns: {patient: id}
labels: {age_months: age (months), local_histology: local histology}

models:
  - name: Logistic
    column: risk
    kind: probability
    threshold: 0.5
    frozen:
      preprocessing: {description: "Local histology and stage as categories, and age in months", file: make_table.py}
      parameters: {description: Unpenalised logistic regression fitted on trial 3, file: make_table.py}
      aggregation: {description: None; one row a patient, file: make_table.py}
      calibration: {description: None beyond the fit, file: make_table.py}
      thresholds: {description: "0.5, set for this example and not on clinical grounds", version: "1"}
      missing_inputs: {description: None; no input is missing, file: make_table.py}

cohorts:
  - name: Trial 3
    role: source
    file: wilms.csv
    where: {trial: 3}
    reference_standard: &central
      target_definition: Unfavourable histology
      method: Histology from the study's central laboratory
  - name: Trial 4
    role: target
    file: wilms.csv
    where: {trial: 4}
    reference_standard: *central
    adaptation: none

features: [local_histology]
subgroups:
  - {column: stage, axis: case_mix}
  - {column: age_months, cuts: [24, 48], axis: case_mix}

# These goals are illustrations, not clinical requirements.
claims:
  - {metric: auroc, at_least: 0.80}
  - {metric: sensitivity, at_least: 0.70}
  - {metric: specificity, at_least: 0.95}
  - {metric: observed_expected, at_least: 0.80, at_most: 1.25}
