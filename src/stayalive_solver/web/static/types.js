// The shapes of the page's data. `tsc --checkJs` holds the other modules to them.

/** @typedef {[number, number]} Size The rows and the columns. */
/** @typedef {{ id: string, size: Size }} SetName How a request names one of a person's sets. */
/** @typedef {{ winner: number, line: string[], moves: Record<string, number> }} Proof The winner of a draw is 0. */

/**
 * All but the root have a parent, a move and a mover. In a blind game only the root has a position, and a slide has
 * what its line `shows`.
 * @typedef {object} Node
 * @property {number[]} children The main one comes first.
 * @property {string} [position]
 * @property {number} [parent]
 * @property {string} [move]
 * @property {string} [shows]
 * @property {number} [mover]
 * @property {string} [comment]
 * @property {string} [mark]
 * @property {Proof} [proof]
 */
/** @typedef {{ nodes: Record<number, Node>, current: number, last: number }} Tree */

/**
 * A line of play, as the server has read it. Comments and marks go by the number of their move.
 * @typedef {object} Line
 * @property {string} start
 * @property {string[]} moves
 * @property {number[]} movers
 * @property {string[]} [positions]
 * @property {Record<number, string>} [comments]
 * @property {Record<number, string>} [marks]
 * @property {string} [ending]
 * @property {string} [stamp]
 */

/** @typedef {{ name: string, strength: string, engine?: string }} Seat One with no strength is a person's. */

/**
 * A slide whose line is being entered, or a move that is being corrected.
 * @typedef {object} Slide
 * @property {string} move
 * @property {string} [expected]
 * @property {string[]} [shows] It has ? for each cell that was not tapped.
 * @property {boolean} [corrects]
 * @property {boolean} [isEngines]
 */

/**
 * A game's place in a set. `synced` is its main line as this tab last wrote or read it, under that `stamp`.
 * @typedef {object} Toy
 * @property {string} set
 * @property {Size} size
 * @property {string} id
 * @property {string | null} stamp
 * @property {string | null} synced
 * @property {Slide | null} [slide]
 */

/**
 * @typedef {object} Game
 * @property {string} id It stays the same through all edits.
 * @property {Tree} tree
 * @property {Seat[]} seats
 * @property {boolean} isLive Engines move only from a person's move until anyone steps about in the game.
 * @property {Toy | null} toy It is there for a game on a real toy.
 * @property {string | null} secret The server's token for the board of a hidden game.
 * @property {boolean} isDealt
 * @property {Record<string, string>} tags
 * @property {Review | null} review
 * @property {number | null} endedAt
 * @property {string} [ending]
 * @property {number | null} playedOnAt
 * @property {number} [author]
 */

/**
 * A game, as the server has read it.
 * @typedef {object} Loaded
 * @property {Line[]} lines The main one comes first.
 * @property {Record<string, string>} tags
 * @property {Seat[]} [seats]
 * @property {string} [secret]
 * @property {Omit<Toy, "synced"> & { isSynced: boolean }} [toy]
 */

/** @typedef {{ id: string, was?: string | null } & Record<string, unknown>} Change To one entry of a set. */
/** @typedef {{ game?: string, gameId?: string, label?: string, set?: SetName, changes?: Change[] }} Edit */
/** @typedef {{ number: number, shows?: string, move?: string, notches?: string, new_start?: string }} Correction */
/** @typedef {{ question: string, cell: string | null, correction: Correction, change: Change }} Suspect */

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} kind
 * @property {string} stamp
 * @property {boolean} is_left_out
 * @property {number} [moves]
 * @property {string} [notches]
 * @property {string[]} [holes]
 */

/**
 * @typedef {object} Description All that is known of one set.
 * @property {string} key
 * @property {string} id
 * @property {string} name
 * @property {string | null} path
 * @property {string} knowledge
 * @property {boolean} is_confirmed
 * @property {boolean} has_left_the_toy
 * @property {boolean} has_clash
 * @property {string | null} cause
 * @property {Suspect[]} suspects
 * @property {Entry[]} entries
 * @property {Line | null} game
 */

/** @typedef {{ board: string, name: string, marbles: number, size: Size }} BoardChoice */
/** @typedef {BoardChoice & { id: string, games: number, version: string, is_removed: boolean, problem?: string }} ListedSet */
/** @typedef {{ boards: BoardChoice[], rules: string[], strengths: string[], ply_cap: number }} Choices */
/** @typedef {{ patterns: boolean, fortresses: boolean, turned: number }} PictureOptions */
/** @typedef {PictureOptions & { hints: boolean, threats: boolean }} Settings */

/**
 * @typedef {object} Played
 * @property {string} move
 * @property {string} step_text
 * @property {string | null} slider
 * @property {number | null} step
 * @property {string[]} fallen
 * @property {string} explanation
 * @property {string[]} events
 */

/**
 * @typedef {object} View
 * @property {string} key
 * @property {PictureOptions} options
 * @property {boolean} [isNew]
 * @property {string} position
 * @property {string} board
 * @property {string | null} board_text
 * @property {string} rules
 * @property {number} turn
 * @property {number} players
 * @property {number | null} winner
 * @property {number[]} alive
 * @property {number[]} hand
 * @property {string[]} legal
 * @property {string[]} threatened
 * @property {Record<string, string[]>} drops
 * @property {Record<string, string>} words
 * @property {string} status
 * @property {string} svg
 * @property {string | null} note
 * @property {string | null} lock_note
 * @property {Played | null} played
 * @property {{ verdict: string, outcome: string, winner: number | null, move: string } | null} book
 */

/** @typedef {{ move: string, words: string, outcome: string, winner: number | null, value: string, explanation: string }} Value */

/**
 * @typedef {object} Analysis
 * @property {string} key
 * @property {PictureOptions} options
 * @property {string} verdict
 * @property {string | null} thrown_away
 * @property {string} outcome
 * @property {number | null} winner
 * @property {number[]} chances
 * @property {boolean} is_complete
 * @property {string[]} line
 * @property {Value[]} values
 * @property {string} svg
 */

/**
 * @typedef {object} ReviewedMove
 * @property {number} number
 * @property {number} player
 * @property {string} move
 * @property {string} mark
 * @property {boolean} mistake
 * @property {string | null} luck
 * @property {string | null} better
 * @property {string} comment
 * @property {string | null} explanation
 * @property {{ chances: number[] }} before
 * @property {{ chances: number[] }} after
 */

/**
 * @typedef {object} Review
 * @property {string} record The key of the line that was reviewed.
 * @property {string} summary
 * @property {number} seconds
 * @property {number[]} unsettled
 * @property {ReviewedMove[]} moves
 * @property {string[]} changes
 * @property {(string | null)[]} better_explanations
 */

/**
 * A position that is being set up. `owner` is what a click puts on a cell: a player's marble, or 0 for a hole.
 * @typedef {object} Draft
 * @property {number[][]} notches
 * @property {Record<string, number>} marbles
 * @property {Record<string, string>} holes
 * @property {string[]} open
 * @property {number} turn
 * @property {(string | null)[]} last
 * @property {string[]} lastMoves
 * @property {number[]} hand
 * @property {number[]} totals
 * @property {number} owner
 * @property {boolean} isPlacing
 * @property {boolean} [isTurnChosen]
 * @property {boolean} [follows_order]
 * @property {Seat[]} [seats]
 * @property {SetName} [set]
 * @property {string} [entry] The game on that set whose start it corrects.
 */

/** @typedef {{ id: string, notches: string | null, holes: string[] }} LookDraft */
/** @typedef {LookDraft & { set: SetName, was?: string, isEmptyMeant?: boolean }} ShownLook `was` is for an earlier one. */

/**
 * @typedef {object} State
 * @property {Settings} settings
 * @property {{ board: string, rules: string, players: number, hands?: string, marbles?: number, placed: boolean, hidden?: boolean } | null} newGame
 * @property {Record<string, LookDraft>} lookDrafts By the id of their set.
 * @property {Game | null} game
 * @property {{ past: Edit[], future: Edit[] }} edits
 * @property {{ draft: Draft | null, look: ShownLook | null, link: string, linkBefore?: string }} tab
 * @property {Choices | null} choices
 * @property {ListedSet[]} sets
 * @property {{ toy: Description | null, dialog: Description | null }} described
 * @property {{ waiting: number, done: number }} writes
 * @property {View | null} view
 * @property {Analysis | null} analysis
 * @property {{ record: string, notice: string | null } | null} standoff
 * @property {{ svg: string } | null} slideView
 * @property {string | null} previewed
 * @property {{ text: string, at: number } | null} move
 * @property {number} round
 * @property {boolean} keepsThinking
 * @property {{ record: string, unsettled?: number, at: number } | null} reviewing
 * @property {string | null} pointed
 * @property {{ text: string, isNews?: boolean } | null} message
 * @property {boolean} isStorageBroken
 * @property {boolean} isAnimating
 * @property {Record<string, { status: string, error?: string } | null>} requests
 */

/** @typedef {(route: string, fields?: object) => Promise<any>} Ask */

export {};
