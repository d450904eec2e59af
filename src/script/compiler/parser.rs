//! Parses declarations and statements.

use super::super::value::Type;
use super::lexer::{Token, Tokens};
use super::syntax::{Block, Case, Expression, Function, Loop, Name, Source, Statement, Variable};
use super::{MAX_NESTING, Position, Result};
use std::collections::HashSet;

pub struct Parser<'a> {
    tokens: Vec<(Token<'a>, Position)>,
    next: usize,
    depth: usize,
    block_labels: Vec<&'a str>,
    function_labels: HashSet<&'a str>,
}

pub fn parse(Tokens { tokens, reads_late }: Tokens<'_>) -> Result<Source<'_>> {
    let mut parser = Parser {
        tokens,
        next: 0,
        depth: 0,
        block_labels: Vec::new(),
        function_labels: HashSet::new(),
    };
    let mut source = Source { reads_late, ..Source::default() };
    loop {
        match (parser.peek(0), parser.peek(2)) {
            (Token::End, _) => return Ok(source),
            (Token::Symbol(";"), _) => parser.advance(),
            (Token::Symbol("default" | "state"), _) => source.states.push(parser.state()?),
            (Token::Type(_), Token::Symbol("(")) | (Token::Name(_), _) => {
                source.functions.push(parser.function()?)
            }
            (Token::Type(_) | Token::Symbol("constant"), _) => {
                source.globals.push(parser.variable()?)
            }
            _ => return parser.expected("a variable, a function or a state"),
        }
    }
}

pub fn too_deep<T>(at: Position) -> Result<T> {
    at.fail(format!("this is nested or chained more than {MAX_NESTING} deep"))
}

impl<'a> Parser<'a> {
    pub fn peek(&self, ahead: usize) -> &Token<'a> {
        self.tokens.get(self.next + ahead).map_or(&Token::End, |(token, _)| token)
    }

    pub fn at(&self) -> Position {
        self.tokens.get(self.next).or(self.tokens.last()).map_or(Position::START, |(_, at)| *at)
    }

    pub fn advance(&mut self) {
        self.next += 1;
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = matches!(self.peek(0), Token::Symbol(next) if *next == symbol);
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { self.expected(&format!("`{symbol}`")) }
    }

    pub fn expected<T>(&self, wanted: &str) -> Result<T> {
        self.at().fail(format!("expected {wanted}, but found {}", self.peek(0)))
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return too_deep(self.at());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Items between commas, and the symbol that closes them.
    pub fn separated<T>(
        &mut self,
        close: &str,
        item: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn name(&mut self) -> Result<Name<'a>> {
        let Token::Name(text) = *self.peek(0) else { return self.expected("a name") };
        let at = self.at();
        self.advance();
        Ok(Name { text, at })
    }

    fn state_name(&mut self) -> Result<Name<'a>> {
        let at = self.at();
        if self.eat("default") { Ok(Name { text: "default", at }) } else { self.name() }
    }

    fn kind(&mut self) -> Option<Type> {
        let Token::Type(kind) = *self.peek(0) else { return None };
        self.advance();
        Some(kind)
    }

    fn typed_name(&mut self) -> Result<(Type, Name<'a>)> {
        let Some(kind) = self.kind() else { return self.expected("a type") };
        Ok((kind, self.name()?))
    }

    fn state(&mut self) -> Result<(Name<'a>, Vec<Function<'a>>)> {
        let name = if self.eat("state") { self.name()? } else { self.state_name()? };
        self.expect("{")?;
        let mut handlers = Vec::new();
        while !self.eat("}") {
            if !matches!(self.peek(0), Token::Name(_)) {
                return self.expected("an event's name or `}`");
            }
            handlers.push(self.function()?);
        }
        Ok((name, handlers))
    }

    fn function(&mut self) -> Result<Function<'a>> {
        let (result, name) = (self.kind(), self.name()?);
        self.expect("(")?;
        let parameters = self.separated(")", Self::typed_name)?;
        self.function_labels = HashSet::new();
        Ok(Function { name, result, parameters, body: self.block()? })
    }

    fn variable(&mut self) -> Result<Variable<'a>> {
        if self.eat("constant") {
            let name = self.name()?;
            self.expect("=")?;
            return Ok(Variable::Constant(name, self.expression_before(";")?));
        }
        let (kind, name) = self.typed_name()?;
        if self.eat(";") {
            Ok(Variable::Typed(kind, name, None))
        } else if self.eat("=") {
            Ok(Variable::Typed(kind, name, Some(self.expression_before(";")?)))
        } else {
            self.expected("`=` or `;`")
        }
    }

    fn block(&mut self) -> Result<Block<'a>> {
        let at = self.at();
        self.expect("{")?;
        let outer = std::mem::take(&mut self.block_labels);
        let mut statements = Vec::new();
        while !self.eat("}") {
            if *self.peek(0) == Token::End {
                return at.fail("this `{` is never closed");
            }
            statements.push(self.variable_or_statement()?);
        }
        Ok(Block { statements, labels: std::mem::replace(&mut self.block_labels, outer) })
    }

    fn variable_or_statement(&mut self) -> Result<Statement<'a>> {
        match self.peek(0) {
            Token::Type(_) | Token::Symbol("constant") => self.variable().map(Statement::Variable),
            _ => self.statement(),
        }
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        self.nested(|parser| {
            let at = parser.at();
            match *parser.peek(0) {
                Token::Type(_) => at.fail("a variable can be declared only directly inside braces"),
                Token::Symbol("{") => parser.block().map(Statement::Block),
                Token::Symbol("for" | "while" | "do") => parser.repetition(),
                Token::Symbol("if") => parser.branch(),
                Token::Symbol("switch") => parser.switch(),
                _ => parser.simple_statement(at),
            }
        })
    }

    fn simple_statement(&mut self, at: Position) -> Result<Statement<'a>> {
        let statement = if self.eat("@") {
            let name = self.name()?;
            if !self.function_labels.insert(name.text) {
                return name.at.fail(format!("this function already has a label `{}`", name.text));
            }
            self.block_labels.push(name.text);
            Statement::Label(name)
        } else if self.eat("jump") {
            Statement::Jump(self.name()?)
        } else if self.eat("state") {
            Statement::State(self.state_name()?)
        } else if self.eat("break") {
            Statement::Break(at)
        } else if self.eat("continue") {
            Statement::Continue(at)
        } else if self.eat("return") {
            return Ok(Statement::Return(at, self.optional_before(";")?));
        } else {
            return Ok(self.optional_before(";")?.map_or(Statement::Empty, Statement::Expression));
        };
        self.expect(";")?;
        Ok(statement)
    }

    fn optional_before(&mut self, end: &str) -> Result<Option<Expression<'a>>> {
        if self.eat(end) { Ok(None) } else { self.expression_before(end).map(Some) }
    }

    fn condition(&mut self) -> Result<Expression<'a>> {
        self.expect("(")?;
        self.expression_before(")")
    }

    fn branch(&mut self) -> Result<Statement<'a>> {
        self.advance();
        let (condition, then) = (self.condition()?, Box::new(self.statement()?));
        let otherwise = if self.eat("else") { Some(Box::new(self.statement()?)) } else { None };
        Ok(Statement::If(condition, then, otherwise))
    }

    fn repetition(&mut self) -> Result<Statement<'a>> {
        let empty = || Statement::Empty;
        let mut parsed = Box::new(Loop {
            start: empty(),
            tests_first: true,
            condition: None,
            step: None,
            body: empty(),
        });
        if self.eat("do") {
            parsed.tests_first = false;
            parsed.body = self.statement()?;
            self.expect("while")?;
            parsed.condition = Some(self.condition()?);
            self.expect(";")?;
            return Ok(Statement::Loop(parsed));
        }
        if self.eat("while") {
            parsed.condition = Some(self.condition()?);
        } else {
            self.expect("for")?;
            self.expect("(")?;
            parsed.start = self.variable_or_statement()?;
            parsed.condition = self.optional_before(";")?;
            parsed.step = self.optional_before(")")?;
        }
        parsed.body = self.statement()?;
        Ok(Statement::Loop(parsed))
    }

    fn switch(&mut self) -> Result<Statement<'a>> {
        self.advance();
        let subject = self.condition()?;
        self.expect("{")?;
        let mut cases: Vec<Case> = Vec::new();
        while cases.is_empty() || !self.eat("}") {
            let mut case = Case { at: self.at(), values: Vec::new(), statements: Vec::new() };
            if self.eat("case") {
                case.values.push(self.item()?);
                if self.eat("...") {
                    case.values.push(self.item()?);
                }
            } else if !self.eat("default") {
                return self.expected("`case` or `default`");
            }
            self.expect(":")?;
            while !matches!(self.peek(0), Token::Symbol("case" | "default" | "}")) {
                case.statements.push(self.statement()?);
            }
            cases.push(case);
        }
        Ok(Statement::Switch(subject, cases))
    }
}
