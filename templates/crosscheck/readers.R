# A figure of merit for each condition and reader, with every patient and then with each one left out in turn.
reader_figures <- function(d, metric, conditions, readers) {
  figure <- function(own, kept) {
    x <- own$x[kept]
    y <- own$outcome[kept]
    if (metric == "wafroc") {
      return(weighted.mean((rank(x)[y == 1] - rank(x[y == 1])) / sum(1 - y), own$lesion_weight[kept][y == 1]))
    }
    if (metric != "auroc") return(mean(x))
    (sum(rank(x)[y == 1]) - sum(y) * (sum(y) + 1) / 2) / (sum(y) * sum(1 - y))
  }
  patients <- unique(d$patient)
  lapply(conditions, function(condition) {
    found <- sapply(readers, function(reader) {
      own <- d[d$condition == condition & d$reader == reader & !is.na(d$x), ]
      sapply(c(0, patients), function(without) figure(own, own$patient != without))
    })
    found[, colSums(is.na(found)) > 0] <- NA
    found
  })
}

# The mean over readers, and the terms of its variance (Obuchowski and Rockette 1995).
reader_terms <- function(figures) {
  figures <- figures[, !is.na(figures[1, ]), drop = FALSE]
  n <- nrow(figures) - 1
  r <- ncol(figures)
  covariance <- cov(figures[-1, , drop = FALSE]) * (n - 1)^2 / n
  c(value = mean(figures[1, ]), r = r, df = r - 1, between = if (r > 1) var(figures[1, ]) else 0,
    own = mean(diag(covariance)), shared = if (r > 1) mean(covariance[upper.tri(covariance)]) else 0)
}

# The readings of the chosen cases, with the measure's value as `x`. A missing one takes each side's figure down
# where its `fill` is -1, and up where it is 1.
readings_of <- function(case, metric, sides, readers, fill, paired) {
  d <- read.csv("readings.csv")
  d <- d[d$set == case$set[1], ]
  longest <- if (metric == "reading_time") range(d$seconds, na.rm = TRUE)
  d <- merge(d[d$reader %in% readers, ], case[c("case", "patient", "outcome")])
  of_lesions <- metric %in% c("wafroc", "lesion_sensitivity")
  if ("lesion" %in% names(d) && !of_lesions) d <- d[d$lesion <= 1, ]
  d <- switch(metric, lesion_sensitivity = , sensitivity = d[d$outcome == 1, ], specificity = d[d$outcome == 0, ], d)
  d$x <- switch(metric, auroc = d$rating, sensitivity = d$call, specificity = 1 - d$call, reading_time = d$seconds,
                wafroc = d$score, lesion_sensitivity = d$found, false_marks_per_case = d$false_marks)
  if (of_lesions || metric == "false_marks_per_case") d$x[is.na(d$rating)] <- NA
  for (side in which(fill != 0)) {
    gap <- d$condition == sides[side] & is.na(d$x)
    d$x[gap] <- switch(metric,
      auroc = (2 * d$outcome[gap] - 1) * fill[side] * Inf, reading_time = longest[1 + (fill[side] > 0)], fill[side] > 0
    )
  }
  d$read <- !is.na(d$x)
  if (paired) d$x[paste(d$reader, d$case) %in% with(d[d$condition %in% sides & !d$read, ], paste(reader, case))] <- NA
  d
}

# The readers' mean under one condition, or the first of two minus the second. `limits` are Hillis's (2007), and
# `exact` the guarded ones that decide a goal.
of_readers <- function(chosen, metric, sides, conditions, readers, fixed, fill = 0, paired = FALSE) {
  case <- cbind(cases, case = ave(cases$set, cases$set, FUN = seq_along))[eval(substitute(chosen), cases) %in% TRUE, ]
  d <- readings_of(case, metric, sides, readers, fill, paired)
  all <- reader_figures(d, metric, conditions, readers)
  own <- all[match(sides, conditions)]
  is_difference <- length(sides) > 1
  s <- as.list(reader_terms(if (is_difference) own[[1]] - own[[2]] else own[[1]]))
  gaps <- 0 * Reduce(`+`, all)
  if (is_difference && length(all) > 2 && sum(!is.na(gaps[1, ])) == s$r) { # the analysis of variance pools all pairs
    pairs <- combn(length(all), 2, function(pair) reader_terms(all[[pair[1]]] - all[[pair[2]]] + gaps))
    s[c("between", "own", "shared")] <- as.list(rowMeans(pairs)[4:6])
    s$df <- s$df * (length(all) - 1)
  }
  shared <- max(s$shared, 0)
  rounded <- function(variance) if (sqrt(variance) > 1e-12 * max(abs(s$value), 1)) sqrt(variance) else 0
  floor <- rounded((s$own + (s$r - 1) * shared) / s$r)
  se <- switch(fixed, readers = floor, cases = rounded(s$between / s$r), rounded(s$between / s$r + shared))
  df <- switch(fixed, readers = Inf, cases = s$df, if (s$between > 0) s$df * (se^2 * s$r / s$between)^2 else Inf)
  is_share <- !metric %in% c("reading_time", "false_marks_per_case")
  most <- if (is_share) 1 else Inf
  bounds <- c(if (is_difference) -most else 0, most)
  counted <- Reduce(intersect, lapply(sides, function(side) d$case[d$condition == side & d$read]))
  counted <- case[case$case %in% counted, ]
  m <- if (metric %in% c("auroc", "wafroc")) min(tapply(counted$patient, counted$outcome, function(x) length(unique(x))))
       else length(unique(counted$patient))
  reach <- if (metric %in% c("auroc", "wafroc")) 0.5 else 0
  rules <- if (se > 0) list(wald(s$value, se, df = df, bounds = bounds))
  published <- rules
  if (se > 0 && !is_difference && s$value > 0 && s$value < most) {
    rules <- c(rules, wald(s$value, se, if (is_share) "logit" else "log", df, bounds))
  }
  if (fixed != "cases" && is_share && !is_difference) {
    variance <- (max(se * deviate(0.95, df), floor * deviate(0.95, max(m - 1, 1))) / deviate(0.95))^2
    rules <- c(rules, one_more_case(s$value, variance, 1 / m, 1 / m, reach))
  } else if (fixed != "cases") {
    means <- sapply(own, function(figures) mean(figures[1, ], na.rm = TRUE))
    few <- is_share && m * min(means, 1 - means) < MISREAD_FOR_READERS
    away <- c(s$value <= 1e-12, s$value >= -1e-12)
    error <- sqrt(floor^2 + few * (if (paired) UNSEEN_DISCORDANT_CASES else away * UNSEEN_CASES_FOR_READERS) * ((1 - reach) / m)^2)
    rules <- c(rules, wald(s$value, error, df = max(m - 1, 1), bounds = bounds))
    if (!is_difference && se > 0 && s$value > 0) rules <- c(rules, wald(s$value, floor, "log", max(m - 1, 1), bounds))
  }
  guarded <- function(level) range(sapply(rules, function(rule) rule(level)))
  estimate(s$value, if (se > 0) published[[1]] else guarded, exact = guarded)
}
