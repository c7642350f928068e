//! Runs all-MiniLM-L6-v2. This is the only module that names rten, whose API changes often.

use std::{
    collections::VecDeque,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use rten::{Model, ModelOptions, RunOptions, ThreadPool, op_registry};
use rten_tensor::NdTensor;
use tokenizers::{Tokenizer, TruncationParams};

use crate::{
    DIMENSIONS, Error, Result, Vector,
    model::{TOKENIZER, WEIGHTS},
    vector::quantize,
};

/// What the model was trained on. Time grows with it.
const MAX_TOKENS: usize = 128;
/// More than those tokens can hold, so that a long text is not tokenized for nothing.
const MAX_BYTES: usize = 2_000;

/// Somebody waits for a query's vector. A second thread saves a quarter of the time.
const QUERY_THREADS: usize = 2;
/// Queries whose vectors are kept: recall, routing and the memory gate all ask about one prompt.
const RECENT: usize = 4;

pub struct Embedder {
    model: Model,
    tokenizer: Tokenizer,
    own: Runner,
    recent: Mutex<VecDeque<(String, Vector)>>,
}

/// A thread for the model to run on. It has the priority of the one that makes it.
pub struct Runner(Arc<ThreadPool>);

impl Default for Runner {
    fn default() -> Self {
        Self(Arc::new(ThreadPool::with_num_threads(1)))
    }
}

impl Embedder {
    pub fn load(folder: &Path) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_bytes(TOKENIZER.read(folder)?).map_err(Error::Model)?;
        let cut = TruncationParams { max_length: MAX_TOKENS, ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(cut)).map_err(Error::Model)?;
        // The model's own, so that the binary holds no others. Its file is fixed by a hash.
        #[rustfmt::skip]
        let operators = op_registry!(
            Add, Cast, Concat, DequantizeLinear, Div, DynamicQuantizeLinear, Erf, Gather, MatMul,
            MatMulInteger, Mul, Pow, ReduceMean, Reshape, Shape, Slice, Softmax, Sqrt, Sub, Transpose,
            Unsqueeze
        );
        let model =
            ModelOptions::with_ops(operators).prepack_weights(true).load(WEIGHTS.read(folder)?);
        let own = Runner(Arc::new(ThreadPool::with_num_threads(QUERY_THREADS)));
        Ok(Self { model: model.map_err(Error::model)?, tokenizer, own, recent: Mutex::default() })
    }

    /// Only a text's first 128 tokens count. Blocks for some milliseconds.
    pub fn embed(&self, text: &str) -> Result<Vector> {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        // The model sees no difference between kinds of space.
        let is_same =
            |known: &str| known.split_ascii_whitespace().eq(text.split_ascii_whitespace());
        if let Some((_, vector)) = recent.iter().find(|(known, _)| is_same(known)) {
            return Ok(*vector);
        }
        let vector = self.embed_on(&self.own, text)?;
        recent.truncate(RECENT - 1);
        recent.push_front((text.into(), vector));
        Ok(vector)
    }

    /// One text to a call: under int8, a vector would depend on the others in its batch.
    pub fn embed_on(&self, runner: &Runner, text: &str) -> Result<Vector> {
        let text = &text[..text.floor_char_boundary(MAX_BYTES)];
        let encoding = self.tokenizer.encode_fast(text, true).map_err(Error::Model)?;
        let shape = [1, encoding.len()];
        let ids = Vec::from_iter(encoding.get_ids().iter().map(|id| id.cast_signed()));
        let node = |name| self.model.node_id(name).map_err(Error::model);
        let inputs = vec![
            (node("input_ids")?, NdTensor::from_data(shape, ids).into()),
            (node("attention_mask")?, NdTensor::full(shape, 1).into()),
            (node("token_type_ids")?, NdTensor::full(shape, 0).into()),
        ];
        let options = RunOptions::default().with_thread_pool(Some(runner.0.clone()));
        let [states] = self
            .model
            .run_n(inputs, [node("last_hidden_state")?], Some(options))
            .map_err(Error::model)?;
        let states: NdTensor<f32, 3> = states.try_into().map_err(Error::model)?;
        let mut sum = [0.0; DIMENSIONS];
        for token in states.into_data().chunks_exact(DIMENSIONS) {
            sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
        }
        Ok(quantize(&sum))
    }
}
