"""Why a file of ballots, or any table, cannot be read or written."""

from wording.catalogue import Sentences
from wording.language import gettext_noop as _

SENTENCES: Sentences = {
    "in-file": _("{name:literal}: {cause:message}"),
    "on-line": _("line {line:literal}: {cause:message}"),
    "in-file-on-line": _("{name:literal}, line {line:literal}: {cause:message}"),
    "on-sheet": _("{cause:message} (Sheet {sheet:excerpt}.)"),
    "uncountable": _("{cause:message}"),
    "not-text.setting": _(
        "This is not text in UTF-8, UTF-16 or Windows-1252. If it is text, name its encoding with encoding=…"
    ),
    "not-text.file": _(
        "This is not text in UTF-8, UTF-16 or Windows-1252. If it is text, save it as xlsx or as CSV in UTF-8."
    ),
    "not-text.named": _("This is not text in {encoding:literal}. If it is text, name its encoding with encoding=…"),
    "unclear-separator.setting": _(
        "It is not clear what stands between the cells. Set separator= to comma, semicolon, tab, bar or none."
    ),
    "unclear-separator.file": _(
        "It is not clear what stands between the cells. Use one sign for that, and put quotes around a cell that "
        "holds a comma or a semicolon."
    ),
    "file-too-large": _("The file is larger than the limit of {megabytes:literal} MB."),
    "too-many-lines": _("The file has more than the limit of {limit:number} lines."),
    "line-too-long": _("This line is longer than the limit of {limit:number} characters."),
    "open-quote": _("A quotation mark opens a cell here and is never closed."),
    "too-many-columns": _("This row has more than the limit of {limit:number} cells."),
    "cell-too-long": _("A cell is longer than {limit:number} characters. Is a quotation mark left open?"),
    "negative-amount": _("An amount cannot be negative, as {text:excerpt} is."),
    "not-an-amount": _("{text:excerpt} is not an amount of money."),
    "number-too-large": _("{text:excerpt} is too large."),
    "too-many-decimals": _("{text:excerpt} has more than the currency's {decimals:literal} decimals."),
    "less-than-sign": _("{text:excerpt} uses “<”. Write the best option first, as in A > B."),
    "negative-points": _("Points cannot be negative."),
    "points-and-ranks": _("Some ballots give points and others rank. Put quotes around a name that holds a colon."),
    "unclear-name": _(
        "{text:excerpt} may be one option or several things. Write ballots as A > B = C, with a count as 3: A > B, "
        "and put quotes around a name that is meant as it stands."
    ),
    "not-a-number": _("{text:excerpt} is not a number."),
    "ambiguous-number": _(
        "{text:excerpt} is ambiguous. Write {whole:literal}{part:literal}, or {whole:literal}.{part:literal}0 if it "
        "has decimals."
    ),
    "not-a-count": _("A count must be a whole number of 0 or more, not {text:excerpt}."),
    "count-too-large": _("The count {text:excerpt} is above the limit of {limit:number} ballots."),
    "spreadsheet-error": _("{text:excerpt} is a spreadsheet's error, not an option."),
    "nameless-option": _("An option has no name."),
    "name-too-long": _("The name {name:excerpt} is longer than the limit of {limit:number} characters."),
    "too-many-options": _("There are more options than the limit of {limit:number}."),
    "option-twice": _("{name:excerpt} is on this ballot twice."),
    "too-many-choices": _("The ballots hold more than the limit of {limit:number} choices."),
    "ballots-format": _("Ballots cannot be written as {format:excerpt}. The formats are {formats:literals}."),
    "results-format": _("Results cannot be written as {format:excerpt}. The formats are {formats:literals}."),
    "table-format": _("A table cannot be written as {format:excerpt}. The formats are {formats:literals}."),
    "no-such-question": _("There is no question {wanted:excerpt}. There are {titles:excerpts}."),
    "no-ballots": _("The file holds no ballots."),
    "too-many-ballots": _("The file holds more than the limit of {limit:number} ballots."),
    "list-too-large": _("The table has more than the limit of {rows:number} rows or {cells:number} cells."),
    "binary-workbook": _("This is a binary Excel workbook. Save it as .xlsx."),
    "workbook-too-large": _("The workbook unpacks to more than the limit of {megabytes:literal} MB."),
    "workbook-too-wide": _("The workbook spans more than the limit of {limit:number} cells."),
    "old-workbook": _("This is an old or password-protected Excel workbook. Save it as .xlsx, without a password."),
    "damaged-workbook": _("This is not an xlsx or ods workbook, or it is damaged."),
    "no-such-sheet": _("There is no sheet {wanted:excerpt}. The sheets are {sheets:excerpts}."),
    "sheet-too-large": _("A sheet holds {rows:number} rows of {columns:number} cells at most. Use CSV."),
    "too-long-for-a-sheet": _("{text:excerpt} is too long for a cell of a sheet. Use CSV."),
    "cannot-hold.questions": _(
        "{format:title} cannot hold more than one question, and there are {questions:number}. CSV and xlsx can."
    ),
    "cannot-hold.ranking": _("{format:title} cannot hold rankings. CSV and xlsx can."),
    "cannot-hold.pairs": _("{format:title} cannot hold matches between two options. CSV and xlsx can."),
    "cannot-hold.points": _("{format:title} cannot hold points. CSV and xlsx can."),
    "cannot-hold.ratings": _("{format:title} cannot hold ratings. CSV and xlsx can."),
    "cannot-hold.weights": _("{format:title} cannot hold voters' weights. CSV and xlsx can."),
    "cannot-hold.subsets": _(
        "{format:title} cannot hold ballots that were shown only some of the options. CSV and xlsx can."
    ),
    "no-question": _("There is no question, so there are no ballots to write."),
    "abif-unscored.points": _("Every choice here needs its points, and points cannot be negative."),
    "abif-unscored.ratings": _("Every choice here needs its rating."),
    "abif-declaration": _("Expected a declaration such as =token:[Full name], not {text:excerpt}."),
    "abif-declared-twice": _("{token:excerpt} is declared twice."),
    "abif-choice": _("Expected a name, perhaps with a /score, at {text:excerpt}."),
    "abif-ballot": _("Expected a ballot such as 3:A>B=C, not {text:excerpt}."),
    "abif-contradiction": _("The order of this ballot contradicts its scores."),
    "abif-commas": _("Commas do not say which option is better. Use > and =, or give every option a /score."),
    "abif-name": _('ABIF cannot hold the name {name:excerpt}, which has both ] and ". CSV and xlsx can.'),
    "blt-sizes": _("A BLT file starts with the numbers of candidates and seats, such as “5 2”."),
    "blt-too-many-candidates": _("There are {candidates:number} candidates; the limit is {limit:number}."),
    "blt-ballot": _("Expected a ballot that ends in 0, or a lone 0 after the last ballot; not {text:excerpt}."),
    "blt-cut-short": _("The file ends before the lone 0 that follows the ballots. It may have been cut short."),
    "blt-candidate": _("Candidates are numbered from 1 to {candidates:literal}, so {text:excerpt} is none of them."),
    "blt-late-ballot": _("This ballot comes after the lone 0 that ends the ballots."),
    "blt-names-missing": _(
        "The first line promises {promised:literal} candidates, but only {found:literal} are named."
    ),
    "too-many-sheet-rows": _("A sheet holds {limit:number} rows at most. CSV has no such limit."),
    "pabulib-project-twice": _("The project {project:excerpt} is listed twice."),
    "pabulib-vote-count": _(
        "num_votes promises {promised:number} votes, but the file holds {found:number}. It may have been cut short; "
        "if it was edited, correct num_votes."
    ),
    "pabulib-column-missing": _("{section:literal} has no column {column:literal}."),
    "pabulib-row-too-long": _("This row has {cells:literal} cells, but its header has {headings:literal}."),
    "pabulib-sections": _("A Pabulib file has the sections META, PROJECTS and VOTES, in that order."),
    "pabulib-vote-type": _("META must give a vote_type, one of {types:literals}."),
    "pabulib-unknown-project": _("This vote names the project {project:excerpt}, which is not in PROJECTS."),
    "pabulib-points": _("Each project of this vote needs its points, of 0 or more."),
    "pabulib-no-budget": _("META must give a budget."),
    "pabulib-no-costs": _("Pabulib needs a budget, and a cost for every option."),
    "pabulib-too-many-voters": _("Pabulib has a line for each voter, and the limit is {limit:number} lines."),
    "title-or-ballot": _("No other line names {text:excerpt}. Put “#” before a title, or “1:” before a ballot."),
    "plain-no-points": _(
        "Plain text cannot tell that ballots give points when none of them gives any. CSV and xlsx can."
    ),
    "preflib-total.alternatives": _(
        "The header promises {promised:number} alternatives, but the file holds {found:number}. It may have been cut "
        "short; if it was edited, correct the header."
    ),
    "preflib-total.voters": _(
        "The header promises {promised:number} voters, but the file holds {found:number}. It may have been cut "
        "short; if it was edited, correct the header."
    ),
    "preflib-alternative": _("{text:excerpt} is not the number of an alternative in the header."),
    "preflib-line": _("Expected a header that names the alternatives, then lines like 3: 1,2; not {text:excerpt}."),
    "preflib-braces": _("The braces on this line do not pair up."),
    "preflib-type": _("PrefLib data of type {type:excerpt} holds no rankings."),
    "preflib-totals-line": _("Expected “voters,sum of counts,unique orders” after the alternatives."),
    "preflib-named-twice": _("Alternative {number:excerpt} is named twice."),
    "preflib-ties": _("A .{wanted:literal} file cannot hold ties. Use .{needed:literal}."),
    "preflib-incomplete": _(
        "A .{wanted:literal} file cannot hold ballots that leave options out. Use .{needed:literal}."
    ),
    "bad-mark.ranks": _(
        "{text:excerpt} under {heading:excerpt} is not a rank. Correct it, or set ignore={column:literal} if that "
        "column is not an option."
    ),
    "bad-mark.points": _(
        "{text:excerpt} under {heading:excerpt} is not a number of 0 or more. Correct it, or set "
        "ignore={column:literal} if that column is not an option."
    ),
    "bad-mark.ratings": _(
        "{text:excerpt} under {heading:excerpt} is not a number. Correct it, or set ignore={column:literal} if that "
        "column is not an option."
    ),
    "doubtful-option": _(
        "{heading:excerpt} may or may not be an option. Set layout=options if it is, or ignore={column:literal} if "
        "it is not."
    ),
    "numbers-for-headings": _(
        "The first row holds only small numbers. Set layout=options if they name options, layout=ranks if they "
        "number the choices, or header=0 if the row is a ballot."
    ),
    "too-large-for-ranks": _(
        "The numbers under {heading:excerpt} are too large to be ranks like the others. Set ignore={column:literal} "
        "to leave that column out, or layout=options if it is an option."
    ),
    "two-columns-for-option": _("Two columns are for the option {name:excerpt}."),
    "doubtful-zero": _("Every row has one 0. Set zero=rank if ranks start at 0, or zero=unranked if 0 means no rank."),
    "points-or-ranks": _(
        "Every row adds up to {total:number}. Set cells=points if these are points, or else cells=ranks."
    ),
    "two-columns-for-rank": _("Two columns are for rank {rank:literal}, as {heading:excerpt} is."),
    "several-in-one-rank": _("{text:excerpt} names several options for one rank. Keep one, or write “overvote”."),
    "empty-table": _("The table has no ballots under its header."),
    "numbers-in-grid": _(
        "Both the headings and the cells of {question:excerpt} are numbers. Set layout=options if each column is an "
        "option, or layout=ranks if each is a rank."
    ),
    "tick-boxes": _(
        "The lists under {heading:excerpt} never differ in order, as with tick boxes. Set layout=cell if they are "
        "rankings."
    ),
    "unheaded-ranks": _("Column {column:literal} has ranks but no heading. Name it, or set ignore={column:literal}."),
    "nothing-under": _("This row has nothing under {heading:excerpt}."),
    "too-many-groups": _("There are more groups than the limit of {limit:number}."),
    "bad-header-line": _("Line {line:literal} is empty or too far down to be the header."),
    "doubtful-first-column": _(
        "The table has no header, and its first column may not be a choice. Add one, or set header=0."
    ),
    "match-of-two": _("A match is between two options."),
    "some-option-twice": _("An option is on this ballot twice."),
    "ranked-but-not-shown": _("{name:excerpt} is ranked, but was not shown."),
    "side-missing": _("Matches need a column for each side, such as “home” and “away”."),
    "half-a-pair": _("This row needs both of the options that were compared."),
    "unknown-winner": _(
        "The winner must be {left:excerpt}, {right:excerpt}, left, right, tie or a score such as 2-1; not "
        "{text:excerpt}."
    ),
    "second-mark.rating": _("{voter:excerpt} has a second rating for {name:excerpt}."),
    "second-mark.points": _("{voter:excerpt} gives points to {name:excerpt} a second time."),
    "second-mark.rank": _("{voter:excerpt} has a second rank for {name:excerpt}."),
    "voter-column-missing": _("A column headed “voter” must say whose ballot each row belongs to."),
    "voter-rows-differ": _("The rows of {voter:excerpt} differ in count or weight."),
    "row-too-long": _(
        "This row has more cells than the {headings:literal} of the header, on line {header:literal}. If the header "
        "is elsewhere, set header=LINE."
    ),
    "too-many-cells": _("The table has more than the limit of {limit:number} cells."),
    "weight-missing": _("This row needs a weight, of 0 or more."),
    "count-missing": _("This row has no count."),
    "empty-workbook": _("The workbook is empty."),
    "several-sheets": _("The sheets {sheets:excerpts} all look like ballots. Choose one with sheet=NAME."),
    "bad-tick": _("{text:excerpt} under {heading:excerpt} is not a tick, such as 1, or its absence, such as 0."),
    "best-is-worst": _("This row picks one option as both the best and the worst."),
    "option-in-two-rows": _("This row's option has an earlier row too."),
    "uneven-columns": _("The columns differ in length."),
    "unclear-marks": _("Each column of marks must be headed by its option and its rank, as in “Ann (1)”."),
    "json-rows": _('Each row must be an object, such as {{"winner": "A", "loser": "B"}}, or a ranking as a list.'),
    "cvotes-stranger": _("{name:excerpt} is not among the candidates that the file declares."),
    "not-a-result": _("Expected a result such as “Otters 2-1 Foxes”, not {text:excerpt}."),
    "bad-gold-column": _("The column “gold” must hold a ranking, with each item once."),
    "bad-leaderboard-column.lengths": _(
        "The column “lengths” must hold a JSON object with a whole number for each item."
    ),
    "bad-leaderboard-column.systems": _("The column “systems” must hold a JSON object with a name for each item."),
}
